package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
)

const (
	addressVariable = "TEMPORAL_ADDRESS"
	connectTimeout  = 10 * time.Second
	// callTimeout bounds one request, which the SDK retries meanwhile.
	callTimeout = 30 * time.Second
)

// A cluster is a connection to Temporal.
type cluster struct {
	client             client.Client
	address, namespace string
	// stopServer is nil unless this process started the server.
	stopServer func()
}

// HasCluster reports whether the user has named a cluster of their own.
func HasCluster() bool { return os.Getenv(addressVariable) != "" }

// connect connects to the user's cluster, with Temporal's usual variables and config file.
func connect(ctx context.Context, observer run.Observer) (*cluster, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, failure.Usage("read Temporal's settings: %w", err).Try("check the TEMPORAL_* variables")
	}
	return dial(ctx, options, observer)
}

func dial(ctx context.Context, options client.Options, observer run.Observer) (*cluster, error) {
	c := &cluster{address: cmp.Or(options.HostPort, client.DefaultHostPort), namespace: cmp.Or(options.Namespace, client.DefaultNamespace)}
	options.Logger = logger{observer}
	limited, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var err error
	if c.client, err = client.DialContext(limited, options); err != nil {
		return nil, cmp.Or(ctx.Err(), c.unreachable(err))
	}
	return c, nil
}

func (c *cluster) unreachable(err error) error {
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
		return failure.Usage("Temporal at %s has no namespace %q", c.address, c.namespace).Try("set TEMPORAL_NAMESPACE")
	}
	return failure.Unreachable("Temporal at %s: %w", c.address, err).
		Try("start a server with temporal server start-dev, or set %s to yours; without it, pawl fleet run starts its own", addressVariable)
}

// Close disconnects, and stops a server that was started for this connection.
func (c *cluster) Close() {
	c.client.Close()
	if c.stopServer != nil {
		c.stopServer()
	}
}

// launch starts a campaign, for the workers of a queue.
func (c *cluster) launch(ctx context.Context, id, queue string, plan Plan, entries []Entry) error {
	first, err := firstLeg(plan, entries)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if _, err = c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: queue}, workflowName, first); err != nil {
		return c.unreachable(err)
	}
	return nil
}

// cancel asks a campaign to stop. What has been pushed stays.
func (c *cluster) cancel(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return c.explain(id, c.client.CancelWorkflow(ctx, id, ""))
}

func (c *cluster) explain(id string, err error) error {
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return failure.Usage("Temporal at %s has no campaign %q, or no longer keeps it", c.address, id).Try("give the whole id that pawl fleet run printed")
	} else if err != nil {
		return c.unreachable(err)
	}
	return nil
}

// logger keeps the SDK's own lines for --verbose.
type logger struct{ observer run.Observer }

func (logger) Debug(string, ...any)                 {}
func (l logger) Info(message string, pairs ...any)  { l.log(message, pairs) }
func (l logger) Warn(message string, pairs ...any)  { l.log(message, pairs) }
func (l logger) Error(message string, pairs ...any) { l.log(message, pairs) }
func (l logger) log(message string, pairs []any) {
	l.observer.Logf(run.Debug, "temporal", "%s %s", message, fmt.Sprint(pairs))
}
