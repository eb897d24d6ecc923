package policy

import (
	"fmt"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// methodParam holds the method in a call of a fetch tool.
const methodParam = "method"

var (
	methodParams = []string{methodParam}
	// bodyParams make some tools send POST, and are ignored by others.
	bodyParams   = []string{"body", "data", "json", "form", "files", "payload"}
	headerParams = []string{"headers", "header", "params", "query"}
	plainGet     = &action.Request{Method: "GET"}
)

// request returns what a call of a fetch tool sends, or nil if its method is in doubt.
// It is in doubt for a browser, and for a tool that the operator maps, which may ignore any parameter.
func (r *reader) request() *action.Request {
	if !r.tool.fetches || r.tool.bound {
		return nil
	}
	request, named, inDoubt := plainGet, 0, false
	r.each(methodParams, func(_ string, value any) {
		method, _ := value.(string)
		request, named = &action.Request{Method: strings.ToUpper(method)}, named+1
	})
	r.each(bodyParams, func(string, any) { inDoubt = inDoubt || request.Method == "GET" })
	r.each(headerParams, func(_ string, value any) {
		text := fmt.Sprint(value)
		inDoubt = inDoubt || hosts.MayOverrideMethod(text) || strings.Contains(text, "_method")
	})
	if inDoubt || named > 1 || !hosts.IsMethod(request.Method) {
		return nil
	}
	return request
}
