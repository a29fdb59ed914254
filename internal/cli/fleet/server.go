package fleet

import (
	"context"
	"errors"
	"io"
	"net"
	"os/exec"
	"strconv"
	"time"

	namespacepb "go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

const startTimeout = 90 * time.Second

// owned reports whether this process started the server, so that no other has a worker on it.
func (c *cluster) owned() bool { return c.stopServer != nil }

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func startServer(ctx context.Context, database string, port int, observer run.Observer) (*cluster, error) {
	// The server outlives an interrupt, so that the campaign can be cancelled in good order.
	server, err := proc.Start(context.WithoutCancel(ctx), proc.Command{Args: []string{
		"temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", strconv.Itoa(port), "--db-filename", database, "--log-level", "error",
	}})
	if errors.Is(err, exec.ErrNotFound) {
		return nil, failure.Unreachable("the temporal program is not installed").
			Try("install Temporal's CLI (temporalio-cli on conda-forge, or brew install temporal), or set %s to your cluster", addressVariable)
	} else if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, server.Stdout) }()
	for deadline := time.Now().Add(startTimeout); ; {
		c, err := dial(ctx, client.Options{HostPort: net.JoinHostPort("127.0.0.1", strconv.Itoa(port))}, observer)
		if err == nil {
			if err = c.awaitNamespace(ctx); err == nil {
				c.stopServer = func() { server.Stop(3 * time.Second) }
				return c, nil
			}
			c.Close()
		}
		select {
		case <-server.Done():
			err = failure.Unreachable("Temporal's server stopped: %s", text.Clip(server.Stderr(), 500)).Try("see whether temporal server start-dev runs by itself")
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(100 * time.Millisecond):
			if time.Now().Before(deadline) {
				continue
			}
		}
		server.Kill()
		return nil, err
	}
}

// localRetention lets a campaign that was left for weeks still be read from its first leg.
const localRetention = 90 * 24 * time.Hour

// awaitNamespace fails until the server is ready for campaigns.
func (c *cluster) awaitNamespace(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := c.client.WorkflowService().UpdateNamespace(ctx, &workflowservice.UpdateNamespaceRequest{
		Namespace: c.namespace, Config: &namespacepb.NamespaceConfig{WorkflowExecutionRetentionTtl: durationpb.New(localRetention)},
	})
	return err
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
