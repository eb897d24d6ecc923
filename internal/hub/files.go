package hub

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

// fileOf reads the ROOT.SIZE of a request, and gives the request the time that such a file may take.
func fileOf(r *request) (storage.Ref, error) {
	ref, named := storage.ParseName(r.PathValue("file"))
	switch {
	case !named:
		return ref, hubclient.Refuse(http.StatusBadRequest, "a file is named ROOT.SIZE")
	case ref.Size > limits.MaxArchiveSize:
		return ref, hubclient.Refuse(http.StatusRequestEntityTooLarge, "the file has %d bytes, and a hub takes at most %d MiB", ref.Size, limits.MaxArchiveSize>>20)
	}
	control, deadline := http.NewResponseController(r.w), time.Now().Add(hubclient.TimeFor(ref.Size))
	return ref, errors.Join(control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline))
}

func (h *Hub) sendFile(r *request) error {
	ref, err := fileOf(r)
	if err != nil {
		return err
	}
	body, err := h.history.Files.Open(r.Context(), ref)
	if errors.Is(err, storage.ErrNotFound) {
		return hubclient.Refuse(http.StatusNotFound, "it has no such file")
	} else if err != nil {
		return err
	}
	defer body.Close()
	r.w.Header().Set("Content-Type", "application/octet-stream")
	if _, err := io.Copy(r.w, body); err != nil {
		panic(http.ErrAbortHandler) // a file that merely ended early would be taken for tampering
	}
	return nil
}

// takeFile spools an upload to disk, so that a slow member holds none of the memory that the others need.
func (h *Hub) takeFile(r *request) error {
	ref, err := fileOf(r)
	if err != nil {
		return err
	}
	if r.ContentLength != ref.Size || ref.Size == 0 {
		return hubclient.Refuse(http.StatusBadRequest, "the upload must have the size that its name gives, and not be empty")
	}
	if err := spend(r.quota.uploads, int(ref.Size), "bytes"); err != nil {
		return err
	}
	spool, err := os.CreateTemp("", "clawguard-upload-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if _, err := io.Copy(spool, r.Body); err != nil {
		return err
	}
	if err := h.memory.Acquire(r.Context(), ref.Size); err != nil {
		return err
	}
	defer h.memory.Release(ref.Size)
	data, err := os.ReadFile(spool.Name())
	if err != nil {
		return err
	}
	if storage.RefOf(data).Root != ref.Root {
		return hubclient.Refuse(http.StatusBadRequest, "the upload does not have the root that its name gives")
	}
	if _, err := h.history.Files.Put(r.Context(), data); err != nil {
		return err
	}
	r.w.WriteHeader(http.StatusNoContent)
	return nil
}
