// Package set treats a short list as a set that keeps its order.
package set

import "slices"

// Add appends each item that the list does not yet hold.
func Add[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
