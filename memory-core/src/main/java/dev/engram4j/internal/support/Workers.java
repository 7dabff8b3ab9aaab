package dev.engram4j.internal.support;

import dev.engram4j.EngramException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** An engine's own threads. They start on demand and end when idle. */
public final class Workers {
  private static final int MAX_TURN_THREADS = 2_048;

  private static final int MAX_BACKGROUND_THREADS = 192;
  private static final int AHEAD = 2;

  private final ExecutorService turns = Daemons.pool("turn", MAX_TURN_THREADS);
  private final ExecutorService background = Daemons.pool("background", MAX_BACKGROUND_THREADS);

  public Executor background() {
    return background;
  }

  /** Starts work that a caller is waiting for. */
  public <T> CompletableFuture<T> submit(Supplier<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    complete(result, work);
    return result;
  }

  /** Like {@link #submit}. The stages that depend on the result by now run on the same thread. */
  public <T> void complete(CompletableFuture<T> result, Supplier<T> work) {
    try {
      var unused = result.completeAsync(work, turns);
    } catch (RejectedExecutionException e) {
      result.completeExceptionally(
          turns.isShutdown()
              ? new IllegalStateException("This Engram is closed.")
              : EngramException.retryable("Too many calls are waiting for the store.", e));
    }
  }

  /**
   * Fetches a few inputs ahead on other threads, and uses the results in order on this one.
   *
   * @param use returns false to stop
   * @return false if it did
   */
  public <I, R> boolean ahead(List<I> inputs, Function<I, R> fetch, Predicate<R> use) {
    if (inputs.size() == 1) {
      return inputs.stream().map(fetch).allMatch(use);
    }
    Deque<CompletableFuture<R>> started = new ArrayDeque<>();
    for (I input : inputs) {
      started.add(
          CompletableFuture.supplyAsync(() -> fetch.apply(input), this::runElsewhereOrHere));
      if (started.size() > AHEAD && !use.test(join(started.remove()))) {
        return false;
      }
    }
    return started.stream().map(Workers::join).allMatch(use);
  }

  /** Waits for a result, and throws what the work threw. */
  public static <T> T join(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {

      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(
              "Work for a turn failed with " + e.getCause() + ".", e.getCause());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** Waits up to a time for work to end, well or not. */
  public static void await(CompletableFuture<?> future, long nanos) {
    try {
      future.get(nanos, TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException e) {
      // The caller finds either in the future.
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** Takes no more turns, and gives those in flight a moment. */
  public void finishTurns(Duration grace) {
    turns.shutdown();
    try {
      turns.awaitTermination(grace.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public void close() {
    turns.shutdownNow();
    background.shutdownNow();
  }

  /** Background work may still be loading an owner once no more turns are taken. */
  private void runElsewhereOrHere(Runnable work) {
    try {
      turns.execute(work);
    } catch (RejectedExecutionException e) {
      work.run();
    }
  }

  private static EngramException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return EngramException.retryable("Interrupted while waiting for memory.", cause);
  }
}
