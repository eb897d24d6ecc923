package main

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// walk counts the entries of a tree, with the fewest calls that can see every name.
func walk(root string) (int64, error) {
	var entries atomic.Int64
	var work errgroup.Group
	work.SetLimit(2 * runtime.GOMAXPROCS(0))
	var list func(dir string) error
	list = func(dir string) error {
		fd, err := syscall.Open(dir, syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer syscall.Close(fd)
		var buffer [4096]byte
		for {
			n, err := syscall.Getdents(fd, buffer[:])
			if n <= 0 {
				return err
			}
			var count int64
			for record := buffer[:n]; len(record) > 0 && err == nil; record = record[binary.NativeEndian.Uint16(record[16:]):] {
				name, _, _ := bytes.Cut(record[19:], []byte{0})
				if string(name) == "." || string(name) == ".." {
					continue
				}
				if count++; record[18] == syscall.DT_DIR {
					if below := dir + "/" + string(name); !work.TryGo(func() error { return list(below) }) {
						err = list(below)
					}
				}
			}
			if entries.Add(count); err != nil {
				return err
			}
		}
	}
	work.Go(func() error { return list(root) })
	err := work.Wait()
	return entries.Load(), err
}
