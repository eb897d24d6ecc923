package oauth

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// post passes a client's request on to the real endpoint, and the answer back. Of its headers only the client's credentials go along.
func (rl *Relay) post(w http.ResponseWriter, r *http.Request, p *provider, e endpoint, to *url.URL) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return invalid(fmt.Sprintf("the request broke off, or is longer than %d KiB", maxBody>>10))
	}
	media := "application/x-www-form-urlencoded"
	switch e {
	case registration:
		media = "application/json"
		body, err = withOwnRedirects(body, r)
	case token:
		var params url.Values
		params, err = url.ParseQuery(string(body))
		p.retarget(params, r)
		body = []byte(params.Encode())
	}
	if err != nil {
		return invalid("the request cannot be read as " + media) // the cause may quote a secret
	}
	request, err := http.NewRequestWithContext(r.Context(), http.MethodPost, to.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {media}, "Authorization": r.Header["Authorization"]}
	got, err := rl.reach.do(request, to)
	if err != nil {
		return err
	} else if got.status/100 == 3 {
		return fmt.Errorf("the authorization server's %s redirects, which is not followed with credentials; its operator must mend its metadata", e)
	}
	for _, name := range []string{"Www-Authenticate", "Retry-After"} {
		w.Header()[name] = got.header[name]
	}
	w.WriteHeader(got.status)
	_, _ = w.Write(got.body) // the client may have left
	return nil
}

// withOwnRedirects adds the relay's redirect URIs to a client's registration (RFC 7591).
func withOwnRedirects(body []byte, r *http.Request) (_ []byte, err error) {
	const key = "redirect_uris"
	var client map[string]jsontext.Value
	if err := json.Unmarshal(body, &client); err != nil || client[key] == nil {
		return body, err
	}
	var redirects []string
	if err := json.Unmarshal(client[key], &redirects); err != nil {
		return nil, err
	}
	for _, redirect := range slices.Clone(redirects) {
		if own, _ := viaRelay(redirect, r); own != nil && !slices.Contains(redirects, own.String()) {
			redirects = append(redirects, own.String())
		}
	}
	if client[key], err = json.Marshal(redirects); err != nil {
		return nil, err
	}
	return json.Marshal(client)
}
