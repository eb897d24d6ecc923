package proxy

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
)

// A script could fetch a secret in ranges that are each too short to be recognised.
// So the proxy asks for a little more on each side, masks that, and passes on what was wanted.

// byteRange is what a client has asked for: from first to last or, if suffix is set, that many bytes at the end.
type byteRange struct{ first, last, suffix int64 }

// widenRange adds a margin to a request's range, and returns the range as it was. For any
// form but a single range it asks for the whole, as a server too may answer, and returns nil.
func widenRange(header http.Header, margin int) *byteRange {
	text := strings.ToLower(strings.Join(header.Values("Range"), ","))
	if !strings.Contains(text, "bytes") { // some APIs count records with it
		return nil
	}
	header.Del("Range")
	from, to, _ := strings.Cut(strings.TrimPrefix(text, "bytes="), "-")
	first, badFirst := strconv.ParseUint(from, 10, 62)
	last, badLast := strconv.ParseUint(to, 10, 62)
	wider := int64(margin)
	switch part := (byteRange{first: int64(first), last: int64(last)}); {
	case from == "" && badLast == nil && last > 0:
		header.Set("Range", fmt.Sprintf("bytes=-%d", part.last+wider))
		return &byteRange{last: math.MaxInt64, suffix: part.last}
	case badFirst == nil && to == "":
		header.Set("Range", fmt.Sprintf("bytes=%d-", max(0, part.first-wider)))
		return &byteRange{first: part.first, last: math.MaxInt64}
	case badFirst == nil && badLast == nil && first <= last:
		header.Set("Range", fmt.Sprintf("bytes=%d-%d", max(0, part.first-wider), part.last+wider))
		return &part
	}
	return nil
}

// narrow cuts the margins off a partial answer's body, and mends its headers.
func (part *byteRange) narrow(r *http.Response, body io.Reader) (io.Reader, error) {
	var start, end int64
	var size string
	if _, err := fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-%d/%s", &start, &end, &size); err != nil {
		return nil, unreadableAnswer("it is a part, and does not say which")
	}
	first, last := max(part.first, start), min(part.last, end)
	if part.suffix > 0 {
		first = max(start, end+1-part.suffix)
	}
	r.ContentLength = max(0, last+1-first)
	r.Header.Set("Content-Length", strconv.FormatInt(r.ContentLength, 10))
	if r.ContentLength == 0 {
		r.StatusCode = http.StatusRequestedRangeNotSatisfiable
		r.Header.Set("Content-Range", "bytes */"+size)
		return http.NoBody, nil
	}
	r.Header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%s", first, last, size))
	_, err := io.CopyN(io.Discard, body, first-start)
	return io.LimitReader(body, r.ContentLength), err
}
