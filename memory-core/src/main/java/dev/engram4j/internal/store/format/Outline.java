package dev.engram4j.internal.store.format;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Says where in a long journal a turn finds its window, what stands, and the newest memories. It
 * holds only numbers, so it is no copy of anything that an erasure must reach.
 *
 * @param sequence the last commit that it covers
 * @param stamp that commit's stamp
 * @param erasedAt when the owner last asked for an erasure, or the epoch
 * @param standing what every turn is served from; its serials are those of items
 * @param windows by the hash of a conversation; their serials are those of slots, in order
 */
public record Outline(
    long sequence, int stamp, Instant erasedAt, Section standing, Map<Long, Section> windows) {

  /** Some items, and the commits in which to look for them. */
  public record Section(List<Long> serials, List<Long> commits) {
    public static final Section EMPTY = new Section(List.of(), List.of());

    public Section plus(Section other) {
      return new Section(
          Stream.concat(serials.stream(), other.serials.stream()).toList(),
          Stream.concat(commits.stream(), other.commits.stream()).toList());
    }
  }

  /** Returns the content of the blob: numbers, each list as its differences, deflated. */
  public byte[] toBytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var out =
        new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
      out.writeLong(sequence);
      out.writeInt(stamp);
      out.writeLong(erasedAt.getEpochSecond());
      out.writeInt(erasedAt.getNano());
      write(standing, out);
      out.writeInt(windows.size());
      for (Map.Entry<Long, Section> window : windows.entrySet()) {
        out.writeLong(window.getKey());
        write(window.getValue(), out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static Outline fromBytes(byte[] bytes) {
    try (var in =
        new DataInputStream(
            new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(bytes))))) {
      long sequence = in.readLong();
      int stamp = in.readInt();
      Instant erasedAt = Instant.ofEpochSecond(in.readLong(), in.readInt());
      Section standing = new Section(readNumbers(in), readNumbers(in));
      Map<Long, Section> windows = new HashMap<>();
      for (int left = in.readInt(); left > 0; left--) {
        windows.put(in.readLong(), new Section(readNumbers(in), readNumbers(in)));
      }
      return new Outline(sequence, stamp, erasedAt, standing, windows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void write(Section section, DataOutputStream out) throws IOException {
    for (List<Long> numbers : List.of(section.serials(), section.commits())) {
      out.writeInt(numbers.size());
      long previous = 0;
      for (long number : numbers) {
        out.writeLong(number - previous);
        previous = number;
      }
    }
  }

  private static List<Long> readNumbers(DataInputStream in) throws IOException {
    List<Long> numbers = new ArrayList<>();
    long number = 0;
    for (int left = in.readInt(); left > 0; left--) {
      number += in.readLong();
      numbers.add(number);
    }
    return numbers;
  }
}
