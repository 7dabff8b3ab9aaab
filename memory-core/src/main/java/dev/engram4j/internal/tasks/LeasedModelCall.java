package dev.engram4j.internal.tasks;

import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.store.format.Entry;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a task's model calls: each under a claim, so that one instance pays for it, and at most
 * three times, crashes included.
 */
final class LeasedModelCall {
  private static final Logger log = LoggerFactory.getLogger(LeasedModelCall.class);

  private static final int MAX_ATTEMPTS = 3;
  private static final Duration LEASE = Duration.ofMinutes(5);
  private static final Duration FIRST_PAUSE = Duration.ofMinutes(1);

  /**
   * A piece of work, chosen from the state.
   *
   * @param upTo the serial up to which the task is done once this job is
   * @param call calls the model, with no lock held, and returns the plan that stores the result.
   *     The plan must check that its sources still exist.
   * @param abandon runs once the last attempt has failed
   */
  record Job(long upTo, Supplier<Plan<?>> call, Runnable abandon) {
    Job(long upTo, Supplier<Plan<?>> call) {
      this(upTo, call, () -> {});
    }
  }

  private record Attempt(Job job, int number, long progress, long incarnation) {}

  private final String task;
  private final Claims claims;

  LeasedModelCall(String task, Claims claims) {
    this.task = task;
    this.claims = claims;
  }

  /**
   * Claims and does the next job, if there is one. A flush ignores the back-off after a failure.
   */
  Optional<Duration> step(
      OwnerJournal journal, Urgency urgency, Function<OwnerState, Optional<Job>> next) {
    if (urgency == Urgency.CLOSING) {
      return Task.DONE;
    }
    Optional<Attempt> claimed =
        journal.upkeep(
            (state, change) ->
                delay(state, urgency).isPresent() || state.forwardedTo().isPresent()
                    ? Optional.empty()
                    : next.apply(state).map(job -> claim(state, change, job)));
    claimed.ifPresent(attempt -> run(journal, attempt));
    return claimed.isPresent() ? Task.AGAIN : journal.readCached(state -> delay(state, urgency));
  }

  /** Returns how long another instance's claim, or the pause after a failure, still runs. */
  private Optional<Duration> delay(OwnerState state, Urgency urgency) {
    boolean skipsPause =
        urgency == Urgency.FLUSHING && state.claim(task).filter(Claims::isPause).isPresent();
    return skipsPause ? Optional.empty() : claims.heldByOther(state, task);
  }

  private Attempt claim(OwnerState state, CommitBuilder change, Job job) {
    int number = state.claim(task).map(Entry.Claim::attempt).orElse(0) + 1;
    change.add(claims.claim(task, LEASE, number));
    return new Attempt(job, number, state.progress(task), state.incarnation());
  }

  private void run(OwnerJournal journal, Attempt attempt) {
    if (attempt.number() > MAX_ATTEMPTS) {
      giveUp(journal, attempt);
      return;
    }
    Plan<?> result;
    try {
      result = attempt.job().call().get();
    } catch (RuntimeException e) {
      if (attempt.number() == MAX_ATTEMPTS) {
        giveUp(journal, attempt);
      } else {
        Duration delay = FIRST_PAUSE.multipliedBy((long) Math.pow(10, attempt.number() - 1));
        ifStillDue(
            journal,
            attempt,
            (state, change) -> change.add(claims.pause(task, delay, attempt.number())));
      }
      throw e;
    }
    finish(journal, attempt, result);
  }

  private void giveUp(OwnerJournal journal, Attempt attempt) {
    log.warn(
        "The task {} gave up on some episodes of {} after {} attempts. The episodes are kept.",
        task,
        journal.owner(),
        MAX_ATTEMPTS);
    attempt.job().abandon().run();
    finish(journal, attempt, (state, change) -> true);
  }

  private void finish(OwnerJournal journal, Attempt attempt, Plan<?> result) {
    ifStillDue(
        journal,
        attempt,
        (state, change) -> {
          result.decide(state, change);
          return change.add(new Entry.Progress(task, attempt.job().upTo()));
        });
  }

  // The claim goes when another instance finishes the job, and when the owner is erased. After a
  // merge, the other owner does the job itself.
  private void ifStillDue(OwnerJournal journal, Attempt attempt, Plan<?> plan) {
    journal.write(
        journal.owner(),
        (state, change) -> {
          boolean due =
              state.forwardedTo().isEmpty()
                  && state.incarnation() == attempt.incarnation()
                  && state.claim(task).isPresent()
                  && state.progress(task) == attempt.progress();
          if (due) {
            plan.decide(state, change);
          }
          return due;
        });
  }
}
