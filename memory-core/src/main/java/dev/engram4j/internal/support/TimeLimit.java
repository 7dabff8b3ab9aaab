package dev.engram4j.internal.support;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.engram4j.EngramException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Calls the application's code, such as an embedder, on threads of its own, so that a call which
 * hangs can be left behind. It is interrupted; if it ignores that, it keeps one of a bounded number
 * of threads.
 */
public final class TimeLimit implements AutoCloseable {
  private static final int MAX_THREADS = 256;

  private final Duration limit;
  private final ExecutorService threads = Daemons.pool("call", MAX_THREADS);

  /** Takes the longest that any call may take. */
  public TimeLimit(Duration limit) {
    this.limit = limit;
  }

  public Duration longest() {
    return limit;
  }

  /** Like the other overload, with the longest limit. */
  public <T> T call(String who, Supplier<T> work) {
    return call(who, limit, work);
  }

  /**
   * Returns what the work does, and throws its exceptions.
   *
   * @param who starts the message of a failure, as in "The embedder"
   * @throws EngramException if the work throws an {@link Error} or takes too long
   */
  public <T> T call(String who, Duration patience, Supplier<T> work) {
    FutureTask<T> task = new FutureTask<>(work::get);
    try {
      threads.execute(task);
      return task.get(patience.toNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : EngramException.retryable(
              who
                  + " failed with "
                  + requireNonNullElse(e.getCause(), e).getClass().getName()
                  + ".",
              e.getCause());
    } catch (TimeoutException e) {
      throw EngramException.retryable(
          who + " did not answer within " + patience.toMillis() + " ms.", null);
    } catch (RejectedExecutionException e) {
      throw EngramException.retryable(
          who + " was not called: the memory is closed, or too many calls hang.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw EngramException.retryable(who + " was not waited for, after an interrupt.", e);
    } finally {
      task.cancel(true);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
