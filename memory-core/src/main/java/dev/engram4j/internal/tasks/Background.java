package dev.engram4j.internal.tasks;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.support.Daemons;
import dev.engram4j.internal.support.Listeners;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** Runs each task in a {@link TaskRunner} of its own, so that a slow model holds up no indexing. */
public final class Background {
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Daemons.named("timer"));
  private final Map<Task, TaskRunner> runners = new LinkedHashMap<>();

  /**
   * Takes the tasks in the order in which a flush runs them: those that make work for others first.
   */
  public Background(List<Task> tasks, OwnerCache owners, Executor executor, Listeners listeners) {
    timer.setRemoveOnCancelPolicy(true);
    tasks.forEach(
        task -> runners.put(task, new TaskRunner(task, owners, executor, timer, listeners)));
  }

  /** Queues whatever work an owner has. No lock of the owner's may be held. */
  public void consider(OwnerJournal journal) {
    runners.values().forEach(runner -> runner.consider(journal));
  }

  /** Queues an owner for one task after a delay, without waking a thread now. */
  void defer(Task task, MemoryScope owner, Duration delay) {
    requireNonNull(runners.get(task)).defer(owner, delay);
  }

  /** Does all the work that is known. One task's failure is thrown once the others have run. */
  public void flush() {
    RuntimeException failure = null;
    for (TaskRunner runner : runners.values()) {
      try {
        runner.flush();
      } catch (RuntimeException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Gives the tasks this long in all to finish, the last task first, and stops. */
  public void close(Duration grace) {
    long deadline = System.nanoTime() + grace.toNanos();
    Deque<TaskRunner> open = new ArrayDeque<>(runners.values());
    try {
      while (!open.isEmpty()) {
        open.removeLast().close(deadline);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      timer.shutdownNow();
    }
  }
}
