package dev.engram4j.internal.support;

import static java.util.stream.Collectors.joining;

import dev.engram4j.EngramException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Lets work over many owners go past those that fail, and gathers the causes. If several in a row
 * have a retryable failure, the store or the embedder is down, and the work stops.
 */
public final class OwnerFailures {
  private static final int MAX_IN_A_ROW = 3;
  private static final int MAX_QUOTED = 10;

  private final List<EngramException> failures = new ArrayList<>();
  private int inARow;

  /** Does one owner's share of the work, and returns its result unless it failed. */
  public <T> Optional<T> attempt(Supplier<T> work) {
    try {
      T result = work.get();
      inARow = 0;
      return Optional.of(result);
    } catch (EngramException e) {
      failures.add(e);
      inARow = e.isRetryable() ? inARow + 1 : 0;
      if (inARow == MAX_IN_A_ROW) {
        throw e;
      }
      return Optional.empty();
    }
  }

  public List<String> messages() {
    return failures.stream().map(failure -> String.valueOf(failure.getMessage())).toList();
  }

  /** Throws if any owner failed. One failure is thrown as it is. */
  public void throwIfAny() {
    if (failures.size() == 1) {
      throw failures.get(0);
    }
    if (!failures.isEmpty()) {
      String message =
          failures.size()
              + " owners failed, and the others are done."
              + messages().stream().distinct().limit(MAX_QUOTED).collect(joining("\n", "\n", ""));
      throw failures.stream().allMatch(EngramException::isRetryable)
          ? EngramException.retryable(message, failures.get(0))
          : EngramException.permanent(message, failures.get(0));
    }
  }
}
