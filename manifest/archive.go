package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The archive is a POSIX tar file, written here byte by byte so that no
// library's choices can move its hash. It holds the manifest's files in order,
// and no folders. Each has a ustar header with mode 0644 or 0755, and with 0 for
// owner, group and time. A path of more than 100 bytes, or not in ASCII, is put
// in a pax "path" record before that header. Two blocks of zeros end the file.
//
// It is read here too, since archive/tar imports os/user, which would link the C
// library into every program that reads a manifest.

const tarBlock = 512

func padded(size int64) int64 { return (size + tarBlock - 1) / tarBlock * tarBlock }

// tarHeader returns the blocks that come before the contents of f.
func tarHeader(f File) []byte {
	mode := 0o644
	if f.Executable {
		mode = 0o755
	}
	if len(f.Path) <= 100 && !strings.ContainsFunc(f.Path, func(c rune) bool { return c > '~' }) {
		return ustar(f.Path, '0', mode, f.Size)
	}
	// A record starts with its own length, those digits included.
	record := " path=" + f.Path + "\n"
	size := len(record) + len(strconv.Itoa(len(record)+len(strconv.Itoa(len(record)))))
	blocks := append(ustar("PaxHeader", 'x', 0o644, int64(size)), make([]byte, padded(int64(size)))...)
	copy(blocks[tarBlock:], strconv.Itoa(size)+record)
	return append(blocks, ustar("PaxFile", '0', mode, f.Size)...)
}

func ustar(name string, kind byte, mode int, size int64) []byte {
	block := make([]byte, tarBlock)
	copy(block, name)
	// Mode, owner, group, size, time, a blank checksum and the kind of entry.
	copy(block[100:], fmt.Sprintf("%07o\x00%07o\x00%07o\x00%011o\x00%011o\x00%8s%c", mode, 0, 0, size, 0, "", kind))
	copy(block[257:], "ustar\x0000")
	sum := 0
	for _, b := range block {
		sum += int(b)
	}
	copy(block[148:], fmt.Sprintf("%06o\x00 ", sum))
	return block
}

// tarEntry is one entry of an archive.
type tarEntry struct {
	Content
	kind byte
}

// readTar lists the entries of an archive, whose memory they share.
func readTar(archive []byte) (entries []tarEntry, err error) {
	longPath := ""
	for len(archive) >= tarBlock && archive[0] != 0 {
		block, rest := archive[:tarBlock], archive[tarBlock:]
		field := func(at, size int) string { return string(bytes.TrimRight(block[at:at+size], "\x00")) }
		mode, modeErr := strconv.ParseUint(field(100, 8), 8, 32)
		size, sizeErr := strconv.ParseInt(field(124, 12), 8, 64)
		if modeErr != nil || sizeErr != nil || size < 0 || padded(size) > int64(len(rest)) {
			return nil, errors.New("a header is damaged, or a file is cut short")
		}
		entry := tarEntry{Content{Path: cmp.Or(longPath, field(0, 100)), Data: rest[:size], Executable: mode&0o100 != 0}, block[156]}
		archive, longPath = rest[padded(size):], ""
		if entry.kind == 'x' {
			_, record, _ := strings.Cut(string(entry.Data), " path=")
			longPath, _, _ = strings.Cut(record, "\n")
		} else {
			entries = append(entries, entry)
		}
	}
	if len(archive) < tarBlock {
		return nil, errors.New("it is cut short")
	}
	return entries, nil
}
