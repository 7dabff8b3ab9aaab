package dev.engram4j.internal.memory;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.CircuitBreaker;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.TimeLimit;
import dev.engram4j.spi.Reranker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reranker as a recall uses it: by a deadline, and not at all while it is down. It fails no
 * recall, not even a strict one, since nothing is missing from a block without it. Deadlines are
 * values of {@link System#nanoTime}. Thread-safe.
 */
public final class GuardedReranker {
  private static final Logger log = LoggerFactory.getLogger(GuardedReranker.class);
  private static final String NAME = "The reranker";
  private static final Duration PROBE_PATIENCE = Duration.ofSeconds(30);

  /** With this many calls that outlast their interrupt, no more threads are put at risk. */
  private static final int MAX_OVERDUE = 8;

  private final Reranker reranker;
  private final TimeLimit limit;
  private final Listeners listeners;
  private final CircuitBreaker breaker;

  /** The deadline of each call that has not returned. */
  private final Queue<Long> underWay = new ConcurrentLinkedQueue<>();

  public GuardedReranker(
      Reranker reranker, TimeLimit limit, Listeners listeners, Executor executor) {
    this.reranker = reranker;
    this.limit = limit;
    this.listeners = listeners;
    // Going without it costs little, so no turn waits to see whether the probe is answered.
    this.breaker = new CircuitBreaker(NAME, Duration.ZERO, executor, this::probe);
  }

  /** Returns a reranker that answers by a deadline, if need be by scoring all texts alike. */
  Reranker until(long deadline) {
    return (query, texts) -> {
      try {
        return ask(query, texts, deadline);
      } catch (EngramException e) {
        listeners.tell(listener -> listener.recallDegraded(e));
        return Collections.nCopies(texts.size(), 0.0);
      }
    };
  }

  private List<Double> ask(String query, List<String> texts, long deadline) {
    if (breaker.isOpen()) {
      throw EngramException.retryable(NAME + " is down.", null);
    }
    if (hasPassed(deadline)) {
      throw EngramException.retryable(NAME + " was not asked, for lack of time.", null);
    }
    try {
      return call(query, texts, deadline);
    } catch (EngramException e) {
      log.warn("A recall keeps its own order. {}", e.getMessage());
      breaker.startProbe();
      throw e;
    }
  }

  private void probe() {
    var unused = call("probe", List.of("probe"), System.nanoTime() + PROBE_PATIENCE.toNanos());
  }

  private List<Double> call(String query, List<String> texts, long deadline) {
    if (underWay.stream().filter(GuardedReranker::hasPassed).count() >= MAX_OVERDUE) {
      throw EngramException.retryable(
          NAME + " is not called while " + MAX_OVERDUE + " of its calls hang. Give it a timeout.",
          null);
    }
    Duration patience = Duration.ofNanos(deadline - System.nanoTime());
    return checked(limit.call(NAME, patience, () -> score(query, texts, deadline)), texts.size());
  }

  /** Runs on a thread of the time limit, perhaps for long after its caller has gone on. */
  private List<@Nullable Double> score(String query, List<String> texts, long deadline) {
    underWay.add(deadline);
    try {
      return new ArrayList<@Nullable Double>(reranker.score(query, texts));
    } catch (RuntimeException e) {
      throw EngramException.retryable(NAME + " failed with " + e.getClass().getName() + ".", e);
    } finally {
      underWay.remove(deadline);
    }
  }

  private static List<Double> checked(List<@Nullable Double> answer, int texts) {
    if (answer.size() != texts) {
      throw EngramException.permanent(
          NAME + " returned " + answer.size() + " scores for " + texts + " texts.", null);
    }
    List<Double> scores = new ArrayList<>();
    for (Double score : answer) {
      if (score == null || score.isNaN()) {
        throw EngramException.permanent(NAME + " returned " + score + " as a score.", null);
      }
      scores.add(score);
    }
    return scores;
  }

  private static boolean hasPassed(long deadline) {
    return System.nanoTime() - deadline >= 0;
  }
}
