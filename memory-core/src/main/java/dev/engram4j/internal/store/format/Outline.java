package dev.engram4j.internal.store.format;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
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
      Packing.writeTime(erasedAt, out);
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
    try (var inflated = new InflaterInputStream(new ByteArrayInputStream(bytes))) {
      ByteBuffer in = ByteBuffer.wrap(inflated.readAllBytes());
      long sequence = in.getLong();
      int stamp = in.getInt();
      Instant erasedAt = Packing.readTime(in);
      Section standing = read(in);
      Map<Long, Section> windows = new HashMap<>();
      for (int left = in.getInt(); left > 0; left--) {
        windows.put(in.getLong(), read(in));
      }
      return new Outline(sequence, stamp, erasedAt, standing, windows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void write(Section section, DataOutputStream out) throws IOException {
    Packing.writeNumbers(section.serials(), out);
    Packing.writeNumbers(section.commits(), out);
  }

  private static Section read(ByteBuffer in) {
    return new Section(Packing.readNumbers(in), Packing.readNumbers(in));
  }
}
