package marks

import (
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
)

// A name may be this long, and have this many words between two slashes. That is room for
// real names and paths. No limit keeps a name from spelling a few words.
const (
	maxNameSize  = 200
	maxNameWords = 8
)

// shape reports whether a decoded JSON or YAML value has some form.
type shape func(value any) bool

// fields are the only keys that an object may have.
type fields map[string]shape

func (f fields) accept(key string, value any) bool { return f[key] != nil && f[key](value) }

func (f fields) isObject(value any) bool { return isMap(value, f.accept) }

// isJSON reports whether data is such an object. A repeated key is refused.
func (f fields) isJSON(data []byte) bool {
	var value any
	return json.Unmarshal(data, &value) == nil && f.isObject(value)
}

func isMap(value any, accept func(key string, value any) bool) bool {
	object, ok := value.(map[string]any)
	for key, member := range object {
		ok = ok && accept(key, member)
	}
	return ok
}

func isNumber(value any) bool { _, ok := value.(float64); return ok }

func isBool(value any) bool { _, ok := value.(bool); return ok }

func isMadeOf(value any, characters string, most int) bool {
	text, ok := value.(string)
	return ok && len(text) <= most && strings.Trim(text, characters) == ""
}

func isHex(value any) bool { return isMadeOf(value, "0123456789abcdef", 64) }

func isOneOf(texts ...string) shape {
	return func(value any) bool { text, _ := value.(string); return slices.Contains(texts, text) }
}

// isName accepts a name, a version, a path or a URL, with no space and nothing that a shell would act on.
func isName(value any) bool {
	text, ok := value.(string)
	for part := range strings.SplitSeq(text, "/") {
		words := strings.FieldsFunc(part, func(c rune) bool { return strings.ContainsRune("-._@:+=~", c) })
		ok = ok && len(words) <= maxNameWords && !strings.ContainsFunc(strings.Join(words, ""), func(c rune) bool {
			return (c < '0' || c > '9') && !unicode.Is(unicode.Latin, c)
		})
	}
	return ok && len(text) <= maxNameSize
}

// isLocalPath accepts an absolute path on any system, with no more spaces than in "/Users/Ann Lee/My skills".
func isLocalPath(value any) bool {
	text, _ := value.(string)
	text = strings.Replace(strings.ReplaceAll(text, `\`, "/"), " ", "_", 2)
	return (strings.HasPrefix(text, "/") || strings.Index(text, ":/") == 1) && isName(text)
}
