package dev.engram4j.internal.store;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/** One row's share of a payload. Parts count from 0, and each says how many there are. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record PayloadPart(int index, int parts, byte[] bytes) {
  /** Escaping may double the bytes of a statement, and then it must still fit a packet. */
  static final int MAX_BYTES = 256 << 10;

  /** Reads the columns {@code part, parts, payload}, which follow the key. */
  static PayloadPart read(ResultSet row) throws SQLException {
    return new PayloadPart(
        row.getInt(2), row.getInt(3), requireNonNullElse(row.getBytes(4), JdbcStore.MISSING));
  }

  static int count(byte[] payload) {
    return Math.max(1, (payload.length + MAX_BYTES - 1) / MAX_BYTES);
  }

  static byte[] cut(byte[] payload, int index) {
    return Arrays.copyOfRange(
        payload, index * MAX_BYTES, Math.min(payload.length, (index + 1) * MAX_BYTES));
  }

  /** Puts a payload together from parts in any order. It is missing if any of them is. */
  static byte[] join(List<PayloadPart> parts) {
    List<PayloadPart> sorted = parts.stream().sorted(comparingInt(part -> part.index)).toList();
    int count = sorted.get(0).parts;
    if (count < 1 || sorted.size() < count || sorted.get(count - 1).index != count - 1) {
      return JdbcStore.MISSING;
    }
    List<PayloadPart> whole = sorted.subList(0, count);
    ByteBuffer payload = ByteBuffer.allocate(whole.stream().mapToInt(p -> p.bytes.length).sum());
    whole.forEach(part -> payload.put(part.bytes));
    return payload.array();
  }
}
