package policy

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// Sources are the values of [Call.Source].
var Sources = []string{"trusted_ui", "trusted_api", "system", "untrusted_dm", "web_content"}

// truth is the value of a condition. Of two, both hold as much as the lower.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// subject is what conditions test. It is a copy, so that a call which meets no
// condition need not be moved to the heap.
type subject struct {
	source, principal, skill, tenant string
	labels                           []string
	params                           map[string]any
	// noSkill says that no skill is known to be in force, where an empty skill would be one that is not known.
	noSkill bool
}

type condition func(subject) truth

func compileConditions(when map[string]any) (conditions []condition, err error) {
	for _, key := range slices.Sorted(maps.Keys(when)) {
		test, err := compileCondition(key, when[key])
		if err != nil {
			return nil, fmt.Errorf("when.%s: %w", key, err)
		}
		conditions = append(conditions, test)
	}
	return conditions, nil
}

func compileCondition(key string, value any) (condition, error) {
	values, listed := value.([]any)
	if !listed {
		values = []any{value}
	}
	var texts []string
	for i, each := range values {
		if values[i] = scalar(each); values[i] == nil {
			return nil, errors.New("want text, a number, true or false, or a list of those")
		}
		texts = append(texts, fmt.Sprint(each))
	}
	if len(values) == 0 {
		return nil, errors.New("the list is empty")
	}

	switch key {
	case "source":
		for _, source := range texts {
			if !slices.Contains(Sources, source) {
				return nil, fmt.Errorf("%q is not one of %s", source, strings.Join(Sources, ", "))
			}
		}
		return func(s subject) truth {
			if !slices.Contains(Sources, s.source) {
				return unknown
			}
			return truthOf(slices.Contains(texts, s.source))
		}, nil
	case "principal":
		return oneOf(texts, func(s subject) string { return s.principal }), nil
	case "skill":
		named := oneOf(texts, func(s subject) string { return s.skill })
		return func(s subject) truth { return min(truthOf(!s.noSkill), named(s)) }, nil
	case "tenant_id":
		return oneOf(texts, func(s subject) string { return s.tenant }), nil
	case "labels":
		return func(s subject) truth {
			return truthOf(!slices.ContainsFunc(texts, func(label string) bool { return !slices.Contains(s.labels, label) }))
		}, nil
	}

	for suffix, holds := range map[string]func(got, bound float64) bool{
		"_under": func(got, bound float64) bool { return got < bound },
		"_over":  func(got, bound float64) bool { return got > bound },
	} {
		if name, ok := strings.CutSuffix(key, suffix); ok {
			bound, numeric := values[0].(float64)
			if !numeric || listed {
				return nil, errors.New("want one number")
			}
			return func(s subject) truth {
				if got, ok := scalar(param(s.params, name)).(float64); ok {
					return truthOf(holds(got, bound))
				}
				return unknown
			}, nil
		}
	}
	name := strings.TrimPrefix(key, "params.") // for a parameter called source, say
	return func(s subject) (best truth) {
		got := scalar(param(s.params, name))
		for _, want := range values {
			// Past 2^53, different whole numbers are read as the same.
			if number, _ := got.(float64); reflect.TypeOf(got) != reflect.TypeOf(want) || got == want && math.Abs(number) >= 1<<53 {
				best = max(best, unknown)
			} else {
				best = max(best, truthOf(got == want))
			}
		}
		return best
	}, nil
}

// oneOf tests a field against patterns with * wildcards.
func oneOf(patterns []string, field func(subject) string) condition {
	var names nameIndex
	for _, pattern := range patterns {
		names.add(pattern, 0)
	}
	return func(s subject) truth {
		value := field(s)
		if found := names.first(value, 0) != none; found || value != "" {
			return truthOf(found)
		}
		return unknown
	}
}

// param returns a parameter, or one inside an object: "order.price".
func param(params map[string]any, name string) any {
	if value, ok := params[name]; ok {
		return value
	}
	outer, inner, _ := strings.Cut(name, ".")
	if object, ok := params[outer].(map[string]any); ok {
		return param(object, inner)
	}
	return nil
}

// scalar returns a string, a bool or a finite float64, and nil for anything else.
func scalar(value any) any {
	var number float64
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.Kind() == reflect.String:
		decoded, ok := value.(interface{ Float64() (float64, error) }) // json.Number
		if !ok {
			return v.String()
		}
		var err error
		if number, err = decoded.Float64(); err != nil {
			return nil
		}
	case v.CanInt():
		number = float64(v.Int())
	case v.CanUint():
		number = float64(v.Uint())
	case v.CanFloat():
		number = v.Float()
	default:
		return nil
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return number
}

// Gate is what a call lacks of the labels and the source that an allow rule asks for.
type Gate struct {
	Rule, Source string
	Labels       []string
}

// Gates returns those of the allow rules that might be about a call's tool, in order.
func (p *Policy) Gates(call *Call) (gates []Gate) {
	if p.team != nil {
		gates = p.team.Gates(call)
	}
	t := p.toolOf(&query{tool: call.Tool})
	about := func(c clause) bool {
		return c.kind == action.Use && matchStars(c.tool, call.Tool) || c.kind != action.Use && t != nil && c.kind == t.kind
	}
	for _, rule := range p.compiled {
		if *rule.Effect != Allow || rule.When == nil || !slices.ContainsFunc(rule.clauses, about) {
			continue
		}
		gate := Gate{Rule: rule.ID, Labels: slices.DeleteFunc(textsOf(rule.When["labels"]), func(label string) bool { return slices.Contains(call.Labels, label) })}
		if sources := textsOf(rule.When["source"]); sources != nil && !slices.Contains(sources, call.Source) {
			gate.Source = sources[0]
		}
		if gate.Source != "" || len(gate.Labels) > 0 {
			gates = append(gates, gate)
		}
	}
	return gates
}

func textsOf(value any) (texts []string) {
	values, listed := value.([]any)
	if !listed && value != nil {
		values = []any{value}
	}
	for _, each := range values {
		texts = append(texts, fmt.Sprint(each))
	}
	return texts
}
