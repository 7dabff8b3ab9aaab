package dev.engram4j.internal.store;

import dev.engram4j.internal.support.Batches;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** A statement for some of a journal's keys, with its arguments. */
@SuppressWarnings("ArrayRecordComponent") // Run once, never compared.
record KeyedStatement(String sql, Object[] arguments) {
  private static final int KEYS_PER_STATEMENT = 512;

  /**
   * Fills in {@code journal = ? AND key IN (%s)}, as many times as the keys need, in their order.
   */
  static List<KeyedStatement> of(String sql, String journal, Collection<?> keys) {
    List<KeyedStatement> statements = new ArrayList<>();
    for (List<?> batch : Batches.of(keys, KEYS_PER_STATEMENT)) {
      // Repeating the last key up to a power of two keeps the number of prepared statements small.
      int size = Integer.highestOneBit(2 * batch.size() - 1);
      Object[] arguments = new Object[1 + size];
      Arrays.setAll(arguments, i -> i == 0 ? journal : batch.get(Math.min(i, batch.size()) - 1));
      String marks = String.join(",", Collections.nCopies(size, "?"));
      statements.add(new KeyedStatement(sql.formatted(marks), arguments));
    }
    return statements;
  }
}
