package flow

import (
	"slices"
	"strconv"
	"strings"
)

// members returns the attributes or elements that keys name.
func (p *program) members(objects, keys []value) []value {
	var out []value
	for _, object := range orUnknown(objects) {
		for _, key := range orUnknown(keys) {
			if p.spend(1); p.exhausted {
				return unknown()
			}
			if object.fits(key) {
				out = p.union(out, inherit(p.member(object, key.text), object))
			}
		}
	}
	return out
}

// inherit gives the parts of whole its origin.
func inherit(parts []value, whole value) []value {
	if whole.from == nil {
		return parts
	}
	parts = slices.Clone(parts)
	for i := range parts {
		parts[i].from = whole.from
	}
	return parts
}

func (p *program) member(v value, key string) []value {
	isComputed := strings.Contains(key, hole)
	position, err := -1, strconv.ErrSyntax
	if v.items != nil || v.name == Path+".parents" {
		position, err = strconv.Atoi(key)
	}
	switch {
	case v.name == computed || isComputed && p.isPowerful(v):
		return []value{{text: hole, name: computed}}
	case p.language.is(v.name, Environ) && p.language.rules[v.name+"."+key] == nil:
		return []value{environment(key)}
	case v.items != nil && (isComputed || err == nil):
		if position >= 0 && position < len(v.items) && !slices.ContainsFunc(v.items[:position+1], func(v value) bool { return v.many }) {
			return v.items[position : position+1]
		}
		return p.elements([]value{v})
	case err == nil && position < maxCombined:
		for range position + 1 {
			v = parent(v)
		}
		return classed([]value{v}, Path)
	case v.is(Dict):
		return p.entry(v.node, key)
	case isComputed:
		return unknown()
	case v.is(Self):
		if h := p.variables[variable{fields, key}]; h != nil {
			return p.anyOf(h.assignments)
		}
		return unknown()
	case v.name == Globals:
		return []value{p.module(key)}
	case key == "href" && v.text != hole:
		return []value{v}
	case v.name == Path && key == "parent":
		return []value{parent(v)}
	case v.name != "" && (key == "default" || key == "__dict__"):
		return []value{v}
	case v.name == "" || len(v.name) > maxItems:
		return unknown()
	}
	m := p.language.named(v.name + "." + key)
	if v.text != hole && (p.language.rules[m.name] != nil || m.name == Path+".parents") {
		m.text = v.text
	}
	return []value{m}
}

func (p *program) isPowerful(v value) bool {
	return v.name == Globals || p.language.is(v.name, Powerful)
}

func environment(name string) value {
	if name == "HOME" || name == "USERPROFILE" {
		return value{text: "~"}
	}
	return value{text: hole, name: setting}
}

// entry returns what a Dict has under key or, if that is computed, under any.
func (p *program) entry(dict *Node, key string) []value {
	var out []value
	p.spend(len(dict.Kids) / 8)
	for _, kid := range dict.Kids {
		switch {
		case kid.Op != Entry:
			out = p.union(out, unknown())
		case kid.Key == key:
			out = p.union(nil, p.values(kid))
		case strings.Contains(key, hole):
			out = p.union(out, p.values(kid))
		}
	}
	return out
}

// elements returns what a loop over vs yields.
func (p *program) elements(vs []value) []value {
	var out []value
	for _, v := range orUnknown(vs) {
		if v.is(Dict) {
			v = p.entries(v, "keys")
		}
		for _, item := range inherit(v.spread(), v) {
			item.many = false
			if item.name != optional {
				out = p.union(out, []value{item})
			}
		}
	}
	return out
}

// entries lists the "keys", the "values" or else the pairs of a Dict.
func (p *program) entries(v value, part string) value {
	if !v.is(Dict) {
		return value{text: hole}
	}
	var items []value
	for _, kid := range v.node.Kids[:min(len(v.node.Kids), maxItems+1)] {
		key := value{text: kid.Key}
		if kid.Op != Entry {
			key.text = hole
		}
		if part == "keys" {
			items = append(items, key)
			continue
		}
		for _, item := range orUnknown(p.values(kid)) {
			if part != "values" {
				item = listOf(key, item)
			}
			items = append(items, item)
		}
	}
	p.spend(len(items))
	return listOf(items...)
}
