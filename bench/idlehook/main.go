// Command idlehook is a hook that judges nothing. It reads the host's message, and
// prints the file beside it whose name ends in ".reply".
package main

import (
	"io"
	"os"
)

func main() {
	_, unread := io.Copy(io.Discard, os.Stdin)
	reply, err := os.ReadFile(os.Args[0] + ".reply")
	if err == nil {
		_, err = os.Stdout.Write(reply)
	}
	if unread != nil || err != nil {
		os.Exit(1)
	}
}
