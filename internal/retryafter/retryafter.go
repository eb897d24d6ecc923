// Package retryafter reads HTTP's Retry-After header.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Of returns the pause that a server asks for, in seconds or as a date, and whether it asks for one.
func Of(header http.Header) (pause time.Duration, ok bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date)), true
	}
	return 0, false
}
