package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/sidecar"
	"github.com/clawguard/clawguard/internal/survey"
)

// This file reads what the addresses of several views have in common: a period, a search and a page.

const day = 24 * time.Hour

var periods = map[string]survey.Period{
	"1h": {Length: time.Hour, Bar: time.Minute}, "24h": {Length: day, Bar: 30 * time.Minute}, "7d": {Length: 7 * day, Bar: 3 * time.Hour},
	"30d": {Length: 30 * day, Bar: 12 * time.Hour}, "all": {Bar: time.Hour},
}

func periodIn(query url.Values, usual string) (survey.Period, error) {
	period, known := periods[cmp.Or(query.Get("period"), usual)]
	if !known {
		return period, invalid("%.40q is not a period; use 1h, 24h, 7d, 30d or all", query.Get("period"))
	}
	return period, nil
}

// finds reports whether one of some texts holds what ?q searches for.
func finds(query url.Values, texts ...string) bool {
	return sidecar.Matches(strings.TrimSpace(query.Get("q")), texts...)
}

// pageIn reads the number of a page. The first is 1.
func pageIn(query url.Values, key string) (int, error) {
	number, err := strconv.Atoi(cmp.Or(query.Get(key), "1"))
	if err != nil || number < 1 || number > survey.MaxPage {
		return 0, invalid("%.40q is not a page's number; the first is 1", query.Get(key))
	}
	return number, nil
}

// page is a part of a list. First is the index of its first item.
type page[T any] struct {
	Items []T `json:"items"`
	First int `json:"first"`
	Size  int `json:"pageSize"`
	Total int `json:"total"`
}

// pageOf returns one page of the items that are wanted, or the last page if there are fewer.
func pageOf[T any](items []T, number int, wanted func(T) bool) page[T] {
	const size = survey.PageSize
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
	first := min(number-1, max(0, len(items)-1)/size) * size
	return page[T]{items[first:min(first+size, len(items))], first, size, len(items)}
}
