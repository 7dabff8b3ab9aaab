package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The values that the blobs of a checkpoint are made of. Each list follows its length. */
public final class Packing {
  private Packing() {}

  /** Writes each commit's number, and its entries as the journal has them. */
  public static void writeCommits(Map<Long, List<Entry>> commits, DataOutput out)
      throws IOException {
    out.writeInt(commits.size());
    for (Map.Entry<Long, List<Entry>> commit : commits.entrySet()) {
      byte[] json = EntryWriter.write(commit.getValue());
      out.writeLong(commit.getKey());
      out.writeInt(json.length);
      out.write(json);
    }
  }

  public static NavigableMap<Long, List<Entry>> readCommits(ByteBuffer in, MemoryScope owner) {
    EntryReader reader = new EntryReader(owner);
    NavigableMap<Long, List<Entry>> commits = new TreeMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      long sequence = in.getLong();
      byte[] json = new byte[in.getInt()];
      in.get(json);
      commits.put(sequence, reader.read(json));
    }
    return commits;
  }

  /** Writes numbers as their differences, which deflate well if they are in order. */
  public static void writeNumbers(Collection<Long> numbers, DataOutput out) throws IOException {
    out.writeInt(numbers.size());
    long previous = 0;
    for (long number : numbers) {
      out.writeLong(number - previous);
      previous = number;
    }
  }

  public static List<Long> readNumbers(ByteBuffer in) {
    List<Long> numbers = new ArrayList<>();
    long number = 0;
    for (int left = in.getInt(); left > 0; left--) {
      number += in.getLong();
      numbers.add(number);
    }
    return numbers;
  }

  public static int[] readInts(ByteBuffer in) {
    int[] values = new int[in.getInt()];
    in.asIntBuffer().get(values);
    in.position(in.position() + Integer.BYTES * values.length);
    return values;
  }

  public static void writeTime(Instant time, DataOutput out) throws IOException {
    out.writeLong(time.getEpochSecond());
    out.writeInt(time.getNano());
  }

  public static Instant readTime(ByteBuffer in) {
    return Instant.ofEpochSecond(in.getLong(), in.getInt());
  }
}
