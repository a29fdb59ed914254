package fleet

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
)

const (
	pollEvery = 500 * time.Millisecond
	// patience is how long a server may be away before watching ends. The campaign does not depend on it.
	patience = 5 * time.Minute
)

// A reader builds a campaign's status from its history, so that no worker need be running. It reads
// each finished leg once.
type reader struct {
	*cluster
	id string
	// repos holds what the legs before runID came to.
	repos []Repo
	runID string
}

// Status returns where a campaign stands.
func (c *cluster) Status(ctx context.Context, id string) (*Status, error) {
	return (&reader{cluster: c, id: id}).read(ctx)
}

// watch shows a campaign's status to see, again and again, and returns it once the campaign has ended.
// With an error it returns the last status, if it got one.
func (c *cluster) watch(ctx context.Context, id string, see func(*Status)) (last *Status, err error) {
	r := &reader{cluster: c, id: id}
	for heard := time.Now(); ; {
		started := time.Now()
		status, err := r.read(ctx)
		switch {
		case ctx.Err() != nil:
			return last, ctx.Err()
		case err == nil:
			last, heard = status, time.Now()
			if see(status); status.Ended() {
				return status, nil
			}
		case failure.ExitCode(err) != failure.ExitUnreachable || time.Since(heard) > patience:
			return last, err
		}
		// A long history is read less often.
		if err := pause(ctx, min(max(pollEvery, 4*time.Since(started)), 10*time.Second)); err != nil {
			return last, err
		}
	}
}

func (r *reader) read(ctx context.Context) (*Status, error) {
	for {
		status, next, err := r.readLeg(ctx)
		if err != nil {
			return nil, err
		}
		if next == "" {
			status.sumUp()
			return status, nil
		}
		r.repos, r.runID = status.Repos, next
	}
}

// readLeg returns the status as of one leg, and the run of the next, if it has begun.
func (r *reader) readLeg(ctx context.Context) (status *Status, next string, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	described, err := r.client.WorkflowService().DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
		Namespace: r.namespace, Execution: &commonpb.WorkflowExecution{WorkflowId: r.id, RunId: r.runID},
	})
	if err != nil {
		return nil, "", r.explain(r.id, err)
	}
	if info := described.GetWorkflowExecutionInfo(); info.GetType().GetName() != workflowName {
		return nil, "", failure.Usage("the workflow %q is no campaign of pawl's", r.id)
	} else if r.runID == "" {
		if r.runID = info.GetFirstRunId(); r.runID != info.GetExecution().GetRunId() {
			return &Status{}, r.runID, nil
		}
	}
	l := &legReader{Status: &Status{Campaign: r.id, Status: run.Running, Repos: slices.Clone(r.repos)}, scheduled: map[int64]*Repo{}}
	for events := r.client.GetWorkflowHistory(ctx, r.id, r.runID, false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return nil, "", r.explain(r.id, err)
		}
		if err := l.fold(event); err != nil {
			return nil, "", err
		}
	}
	for _, pending := range described.GetPendingActivities() {
		l.foldPending(pending)
	}
	for i := range l.Repos {
		if l.Ended() && !l.Repos[i].Status.Ended() {
			l.Repos[i].Status, l.Repos[i].Phase = run.Aborted, ""
		}
	}
	return l.Status, l.next, nil
}

type legReader struct {
	*Status
	// scheduled finds a repository by the id of the event that scheduled its activity.
	scheduled map[int64]*Repo
	next      string
}

// decode leaves into as it is if there is no payload.
func decode(payloads *commonpb.Payloads, into any) error {
	return converter.GetDefaultDataConverter().FromPayloads(payloads, into)
}

func (l *legReader) repo(activityID string) *Repo {
	if i, err := strconv.Atoi(activityID); err == nil && i >= 0 && i < len(l.Repos) {
		return &l.Repos[i]
	}
	return &Repo{}
}

func (l *legReader) fold(event *historypb.HistoryEvent) error {
	end := func(scheduledID int64, status run.Status, why string, outcome *commonpb.Payloads) error {
		repo := l.scheduled[scheduledID]
		repo.Status, repo.Error = status, why
		return decode(outcome, &repo.Outcome)
	}
	switch event.GetEventType() {
	case enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		return l.begin(event.GetWorkflowExecutionStartedEventAttributes().GetInput())
	case enumspb.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
		l.scheduled[event.GetEventId()] = l.repo(event.GetActivityTaskScheduledEventAttributes().GetActivityId())
	case enumspb.EVENT_TYPE_ACTIVITY_TASK_STARTED:
		a := event.GetActivityTaskStartedEventAttributes()
		l.scheduled[a.GetScheduledEventId()].Attempts = int(a.GetAttempt())
	case enumspb.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
		a := event.GetActivityTaskCompletedEventAttributes()
		return end(a.GetScheduledEventId(), run.Done, "", a.GetResult())
	case enumspb.EVENT_TYPE_ACTIVITY_TASK_FAILED:
		a := event.GetActivityTaskFailedEventAttributes()
		return end(a.GetScheduledEventId(), run.Failed, a.GetFailure().GetMessage(), a.GetFailure().GetApplicationFailureInfo().GetDetails())
	case enumspb.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT:
		a := event.GetActivityTaskTimedOutEventAttributes()
		return end(a.GetScheduledEventId(), run.Failed, "its last worker stopped answering", a.GetFailure().GetTimeoutFailureInfo().GetLastHeartbeatDetails())
	case enumspb.EVENT_TYPE_ACTIVITY_TASK_CANCELED:
		return end(event.GetActivityTaskCanceledEventAttributes().GetScheduledEventId(), run.Aborted, "", nil)
	case enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW:
		l.next = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
	case enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED:
		l.Status.Status = run.Done
	case enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED, enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED:
		l.Status.Status = run.Aborted
	case enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED, enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT:
		l.Status.Status = run.Failed
	}
	return nil
}

func (l *legReader) begin(input *commonpb.Payloads) error {
	if l.Repos != nil {
		return nil
	}
	var first leg
	err := decode(input, &first)
	entries, listErr := first.entries()
	l.Repos = unstarted(entries)
	return errors.Join(err, listErr)
}

func unstarted(entries []Entry) []Repo {
	repos := make([]Repo, len(entries))
	for i, entry := range entries {
		repos[i] = Repo{URL: entry.URL, Base: entry.Base, Status: Pending}
	}
	return repos
}

func (l *legReader) foldPending(pending *workflowpb.PendingActivityInfo) {
	repo := l.repo(pending.GetActivityId())
	if repo.Status != Pending || pending.GetState() == enumspb.PENDING_ACTIVITY_STATE_SCHEDULED && pending.GetAttempt() <= 1 {
		return
	}
	repo.Status, repo.Attempts, repo.Error = run.Running, int(pending.GetAttempt()), pending.GetLastFailure().GetMessage()
	_ = decode(pending.GetHeartbeatDetails(), &repo.Outcome) // The next reading will have another.
}
