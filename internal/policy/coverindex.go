package policy

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// coverIndex finds the first clause that covers another, without comparing every
// pair. A clause covers another only if that has each of its exact conditions, and
// has each of its literal parts in its outline. So it is filed under the rarest of both.
type coverIndex struct {
	// uses counts each literal part and exact condition in the whole policy.
	uses map[string]int
	// roots start a trie of literal parts, byte by byte, for each kind and condition.
	roots   map[coverRoot]*coverNode
	next    map[coverEdge]*coverNode
	clauses []ruleClause
}

type coverRoot struct {
	kind      action.Kind
	condition string
}

type coverEdge struct {
	from *coverNode
	by   byte
}

// coverNode holds the clauses whose part ends there.
type coverNode struct {
	ids ids
	// bounds are the limits that all of them set, each at its loosest.
	bounds map[string]any
}

type ruleClause struct {
	*clause
	rule *compiledRule
}

// newCoverIndex returns an empty index, to which the rules can then be added.
func newCoverIndex(rules []compiledRule) *coverIndex {
	x := &coverIndex{uses: map[string]int{}, roots: map[coverRoot]*coverNode{}, next: map[coverEdge]*coverNode{}}
	for _, rule := range rules {
		for _, condition := range exactConditions(rule.When) {
			x.uses[condition]++
		}
		for _, c := range rule.clauses {
			for _, part := range literalParts(strings.Join(c.outlines(), "*")) {
				x.uses[part]++
			}
		}
	}
	return x
}

func (x *coverIndex) rarest(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return slices.MinFunc(texts, func(a, b string) int { return x.uses[a] - x.uses[b] })
}

func (x *coverIndex) add(rule *compiledRule) {
	condition := x.rarest(exactConditions(rule.When))
	for i := range rule.clauses {
		c := &rule.clauses[i]
		for _, outline := range c.outlines() {
			node := nodeAt(x.roots, coverRoot{c.kind, condition})
			for _, b := range []byte(x.rarest(literalParts(outline))) {
				node = nodeAt(x.next, coverEdge{node, b})
			}
			node.add(int32(len(x.clauses)), rule.When)
		}
		x.clauses = append(x.clauses, ruleClause{c, rule})
	}
}

func nodeAt[K comparable](nodes map[K]*coverNode, key K) *coverNode {
	if nodes[key] == nil {
		nodes[key] = new(coverNode)
	}
	return nodes[key]
}

func (n *coverNode) add(id int32, when map[string]any) {
	if n.ids == nil {
		n.bounds = maps.Clone(when)
	}
	n.ids = append(n.ids, id)
	for key, bound := range n.bounds {
		switch {
		case !isBound(key) || when[key] == nil:
			delete(n.bounds, key)
		case !implies(when, map[string]any{key: bound}):
			n.bounds[key] = when[key]
		}
	}
}

// first returns the first rule that takes every match of a clause under those conditions, or nil.
func (x *coverIndex) first(c *clause, when map[string]any) *compiledRule {
	var lists []ids
	for node := range x.nodesFor(c, when) {
		if implies(when, node.bounds) {
			lists = append(lists, node.ids)
		}
	}
	for from := int32(0); ; {
		id := int32(none)
		for _, list := range lists {
			id = min(id, list.first(from))
		}
		if id == none {
			return nil
		}
		if wide := x.clauses[id]; wide.covers(c) && implies(when, wide.rule.When) {
			return wide.rule
		}
		from = id + 1
	}
}

// nodesFor yields each node of clauses whose condition and part c has.
func (x *coverIndex) nodesFor(c *clause, when map[string]any) iter.Seq[*coverNode] {
	outline, found := strings.Join(c.outlines(), "*"), map[*coverNode]bool{}
	for _, condition := range append(exactConditions(when), "") {
		root := x.roots[coverRoot{c.kind, condition}]
		for start := range len(outline) {
			for node, end := root, start; node != nil; end++ {
				if node.ids != nil {
					found[node] = true
				}
				if end == len(outline) {
					break
				}
				node = x.next[coverEdge{node, outline[end]}]
			}
		}
	}
	return maps.Keys(found)
}

// outlines returns each reading of a clause, as a text in which * stands for whatever is not literal.
func (c *clause) outlines() []string {
	outlines := []string{""}
	switch {
	case !c.specific:
	case c.kind == action.Use:
		outlines[0] = strings.Join(c.text, "*")
	case c.kind == action.Exec:
		outlines = c.command.Outlines()
	case c.kind == action.Net:
		outlines = c.host.Outlines()
	default:
		outlines = c.path.Outlines()
	}
	for i := range outlines {
		outlines[i] += "*" + c.tool + "*" + fold(c.tool)
	}
	return outlines
}

// literalParts returns what stands between the stars. A star may stand for no word
// or folder at all, so the space or slash beside it is not sure to be there.
func literalParts(outline string) (parts []string) {
	for part := range strings.SplitSeq(outline, "*") {
		if part = strings.Trim(part, " /"); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// exactConditions spells the conditions that only the very same condition implies.
func exactConditions(when map[string]any) (conditions []string) {
	for key, want := range when {
		if !isBound(key) {
			conditions = append(conditions, fmt.Sprint(key, "=", want))
		}
	}
	return conditions
}

// isBound reports whether a condition sets a limit, which a tighter one implies.
func isBound(key string) bool {
	return strings.HasSuffix(key, "_under") || strings.HasSuffix(key, "_over")
}
