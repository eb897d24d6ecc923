package inside

import (
	"context"
	"fmt"
	"strconv"

	"github.com/gorilla/websocket"
)

// frame is a message from the Gateway: an event, or the response to a request.
type frame struct {
	Type, Event string
	OK          bool
	Error       struct{ Message string }
	Payload     struct {
		ID      string
		Request struct{ Description string }
	}
}

// owner is a client of the Gateway that takes the guard's questions, and says no to each.
type owner struct {
	*websocket.Conn
	requests int
}

// connectOwner returns once the Gateway would send the owner its questions.
func connectOwner(ctx context.Context) (*owner, error) {
	conn, response, err := websocket.DefaultDialer.DialContext(ctx, fmt.Sprintf("ws://127.0.0.1:%d", GatewayPort), nil)
	if err != nil {
		return nil, err
	}
	response.Body.Close()
	o := &owner{Conn: conn}
	for err == nil {
		var f frame
		switch f, err = o.next(); {
		case err != nil:
		case f.Type == "res":
			return o, nil
		case f.Event == "connect.challenge":
			err = o.request("connect", object{"minProtocol": 3, "maxProtocol": 4, "role": "operator",
				"scopes": []string{"operator.admin"}, "caps": []string{"approvals", "plugin-approvals"},
				"client": object{"id": "gateway-client", "version": "1", "platform": "linux", "mode": "backend"}})
		}
	}
	conn.Close()
	return nil, err
}

// refuseAll reports each question and then refuses it, until the connection fails or is closed.
func (o *owner) refuseAll(report func(Report) error) error {
	for {
		f, err := o.next()
		if err != nil {
			return err
		}
		if f.Event != "plugin.approval.requested" {
			continue
		}
		if err := report(Report{Question: f.Payload.Request.Description}); err != nil {
			return err
		}
		if err := o.request("plugin.approval.resolve", object{"id": f.Payload.ID, "decision": "deny"}); err != nil {
			return err
		}
	}
}

func (o *owner) request(method string, params object) error {
	o.requests++
	return o.WriteJSON(object{"type": "req", "id": strconv.Itoa(o.requests), "method": method, "params": params})
}

// next reads a frame. A request that the Gateway refused is an error.
func (o *owner) next() (f frame, err error) {
	if err := o.ReadJSON(&f); err != nil {
		return f, err
	}
	if f.Type == "res" && !f.OK {
		return f, fmt.Errorf("the Gateway answered: %.300s", f.Error.Message)
	}
	return f, nil
}
