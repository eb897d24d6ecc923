package marks

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/limits"
)

// `gh skill install` reads the frontmatter of SKILL.md, adds some keys under metadata, and writes it
// again: sorted, indented by four, without comments, and with no blank line before the body.

const rule = "---"

var ghKeys = fields{
	"github-repo": isName, "github-ref": isName, "github-path": isName, "github-pinned": isName, "github-owner": isName,
	"github-tree-sha": isHex, "github-sha": isHex, "local-path": isLocalPath,
}

// parsedSkillFile is a SKILL.md as gh reads it.
type parsedSkillFile struct {
	// plain is what gh would write, without its own keys.
	plain []byte
	// byGh says that the file is exactly what gh writes, and bare that it holds nothing which gh would drop.
	byGh, bare bool
}

// gist also tells whether the pinned file was gh's work.
func (f *parsedSkillFile) gist(byGh bool) Hash {
	return sha256.Sum256(fmt.Appendf(nil, "%t\n%s", byGh, f.plain))
}

// readSkillFile returns nil for a file that gh cannot read, or would read otherwise than a host.
func readSkillFile(data []byte) *parsedSkillFile {
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	source, body, ok := cutFrontmatter(text)
	if !ok || strings.Contains(text, "\r") || len(source) > limits.MaxYAMLSize {
		return nil
	}
	if body = strings.TrimLeft(body, "\n"); body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	// gh reads the YAML without its last line break, which a block of text would keep.
	values, doc, ok := parseYAML(source)
	if !ok {
		return nil
	}
	// A merge or a null key is in the text, and not among the values.
	texts := scalars(doc)
	file := &parsedSkillFile{bare: !strings.HasPrefix(text, "\n") && withoutSyntax(source) == withoutSyntax(strings.Join(texts, "")) && len(texts) == countScalars(values)}
	if dropGhKeys(values) {
		if written, _, _ := parseYAML(source + "\n"); text == render(written, body) {
			values, file.byGh = written, dropGhKeys(written)
		}
	}
	if file.plain = []byte(render(values, body)); len(file.plain) == 0 {
		return nil
	}
	return file
}

// dropGhKeys deletes those of gh's keys whose values have the right shape, and reports whether there were any.
func dropGhKeys(values map[string]any) bool {
	metadata, isMap := values["metadata"].(map[string]any)
	before := len(metadata)
	maps.DeleteFunc(metadata, ghKeys.accept)
	if isMap && len(metadata) == 0 || values["metadata"] == nil {
		delete(values, "metadata")
	}
	return len(metadata) < before
}

// cutFrontmatter reports false if the frontmatter is not between two plain rules. A file may have none.
func cutFrontmatter(text string) (source, body string, ok bool) {
	if !strings.HasPrefix(strings.TrimLeft(text, " \t\n\ufeff"), rule) {
		return "", text, true
	}
	rest, opened := strings.CutPrefix(strings.TrimLeft(text, "\n"), rule+"\n")
	source, body, closed := strings.Cut(rest, "\n"+rule)
	return source, body, opened && closed && (body == "" || body[0] == '\n')
}

func parseYAML(source string) (values map[string]any, doc *yaml.Node, ok bool) {
	doc = new(yaml.Node)
	ok = yaml.Unmarshal([]byte(source), doc) == nil && (doc.IsZero() || doc.Decode(&values) == nil)
	return values, doc, ok
}

// render returns "" for values that cannot be written.
func render(values map[string]any, body string) string {
	source, err := yaml.Marshal(values)
	if err != nil {
		return ""
	}
	return rule + "\n" + string(source) + rule + "\n" + body
}

// scalars returns the text of all keys and values, in order.
func scalars(n *yaml.Node) (texts []string) {
	if n.Kind == yaml.ScalarNode {
		return []string{n.Value}
	}
	for _, child := range n.Content {
		texts = append(texts, scalars(child)...)
	}
	return texts
}

func countScalars(value any) (count int) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			count += 1 + countScalars(member)
		}
	case []any:
		for _, item := range value {
			count += countScalars(item)
		}
	default:
		return 1
	}
	return count
}

// withoutSyntax drops YAML's punctuation. It keeps that of comments, anchors and tags, which can hold any words.
func withoutSyntax(text string) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune(" \t\n-+:,[]{}\"'|>\\", c) {
			return -1
		}
		return c
	}, text)
}
