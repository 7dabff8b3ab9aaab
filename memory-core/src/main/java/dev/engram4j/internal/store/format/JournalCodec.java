package dev.engram4j.internal.store.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.spi.KeyProvider;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns one journal's commits and blobs into bytes and back.
 *
 * <p>An <em>epoch</em> is the sequence number at which the owner was last erased, or 0. Each epoch
 * has a key of its own.
 */
public final class JournalCodec {
  private static final byte[] NOTHING = {};

  private final String journal;
  private final MemoryScope owner;
  private final Crypto crypto;

  /**
   * A commit as read. One that could not be read has no entries, and its failure: a {@link
   * DamageException}, or an {@link EngramException} about its key.
   */
  public record Decoded(Commit commit, boolean isTombstone, @Nullable RuntimeException failure) {}

  public JournalCodec(String journal, MemoryScope owner, @Nullable KeyProvider keys) {
    this.journal = journal;
    this.owner = owner;
    this.crypto = new Crypto(keys);
  }

  public byte[] encode(long epoch, long sequence, Commit commit) {
    byte[] marker = commit.marker() == null ? NOTHING : writeMarker(commit.marker());
    byte[] body = commit.entries().isEmpty() ? NOTHING : EntryWriter.write(commit.entries());
    return seal(epoch, Long.toString(sequence), marker, body);
  }

  /** Decodes consecutive commits, starting with the one at {@code sequence}. */
  public List<Decoded> decode(long sequence, List<byte[]> payloads) {
    EntryReader reader = new EntryReader(owner);
    List<Decoded> commits = new ArrayList<>(payloads.size());
    for (byte[] payload : payloads) {
      try {
        commits.add(decode(sequence + commits.size(), Envelope.parse(payload), reader));
      } catch (DamageException e) {
        commits.add(new Decoded(new Commit(null, List.of()), false, e));
      }
    }
    return commits;
  }

  private Decoded decode(long sequence, Envelope envelope, EntryReader reader) {
    Marker marker =
        envelope.marker().length == 0 ? null : parse(envelope, () -> readMarker(envelope.marker()));
    if (envelope.body().length == 0) {
      return new Decoded(new Commit(marker, List.of()), true, null);
    }
    byte[] body;
    try {
      body = open(Long.toString(sequence), envelope);
    } catch (EngramException e) {
      return new Decoded(new Commit(marker, List.of()), false, e);
    }
    return new Decoded(new Commit(marker, parse(envelope, () -> reader.read(body))), false, null);
  }

  /**
   * Something unknown in a frame with a checksum was written by a newer release, and is refused. No
   * newer release writes a frame without a checksum, so there it can only be damage.
   */
  private static <T> T parse(Envelope envelope, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (EngramException | IllegalArgumentException | DateTimeException e) {
      if (envelope.hasChecksum()) {
        throw e;
      }
      throw new DamageException("cannot be read (" + e.getMessage() + ")");
    }
  }

  /**
   * Returns a commit without its body, unless it has none already. The marker stays, because an
   * instance that is behind has yet to hear of that erasure. Of a damaged commit nothing stays.
   */
  public static Optional<byte[]> tombstoneOf(byte[] payload) {
    try {
      Envelope commit = Envelope.parse(payload);
      if (commit.marker().length > 0) {
        var unused = parse(commit, () -> readMarker(commit.marker()));
      }
      return commit.body().length == 0
          ? Optional.empty()
          : Optional.of(
              new Envelope(commit.hasChecksum(), commit.stamp(), "", commit.marker(), NOTHING)
                  .toBytes());
    } catch (DamageException e) {
      return Optional.of(filler());
    }
  }

  /** Returns the tombstone that takes the place of a commit that is lost or damaged. */
  public static byte[] filler() {
    return new Envelope(true, 0, "", NOTHING, NOTHING).toBytes();
  }

  /** Returns whether a payload is what erasure or repair has made of a commit. */
  public static boolean isTombstoneOf(byte[] payload, byte[] commit) {
    return Arrays.equals(payload, filler())
        || (tombstoneOf(payload).isEmpty() && Envelope.haveOneStamp(payload, commit));
  }

  /** Returns what is wrong with the frame of a commit or blob, if anything. This takes no key. */
  public static Optional<String> damageIn(byte[] payload) {
    try {
      var unused = Envelope.parse(payload);
      return Optional.empty();
    } catch (DamageException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  public byte[] encodeBlob(long epoch, String key, byte[] content) {
    return seal(epoch, key, NOTHING, content);
  }

  public byte[] decodeBlob(String key, byte[] payload) {
    return open(key, Envelope.parse(payload));
  }

  /** Drops this journal's keys from the heap. */
  public void forgetKeys() {
    crypto.forgetKeys();
  }

  /** Destroys the key of an epoch that has ended. */
  public void destroyKey(long epoch) {
    crypto.destroy(keyId(epoch));
  }

  /** Returns the epoch of the key that a commit is encrypted with, if it is. */
  public static Optional<Long> epochOf(byte[] payload) {
    return damageIn(payload).isPresent()
        ? Optional.empty()
        : Optional.of(Envelope.parse(payload).keyId())
            .map(id -> id.substring(id.indexOf('-') + 1))
            .filter(epoch -> epoch.matches("\\d{1,18}"))
            .map(Long::valueOf);
  }

  private byte[] seal(long epoch, String slot, byte[] marker, byte[] body) {
    long stamp = ThreadLocalRandom.current().nextLong();
    boolean encrypts = body.length > 0 && crypto.isOn();
    String keyId = encrypts ? keyId(epoch) : "";
    byte[] stored = encrypts ? crypto.encrypt(keyId, address(slot), body) : body;
    return new Envelope(true, stamp, keyId, marker, stored).toBytes();
  }

  private byte[] open(String slot, Envelope envelope) {
    return envelope.keyId().isEmpty()
        ? envelope.body()
        : crypto.decrypt(envelope.keyId(), address(slot), envelope.body());
  }

  private String keyId(long epoch) {
    return journal + "-" + epoch;
  }

  private String address(String slot) {
    return journal + "/" + slot;
  }

  private static byte[] writeMarker(Marker marker) {
    ObjectNode node = Json.object();
    if (marker instanceof Marker.Items items) {
      Json.putNumbers(node.put("type", "items"), "serials", items.serials());
      Json.putNumbers(node, "commits", items.commits());
      writeReach(items.reach(), node);
    } else if (marker instanceof Marker.Finished finished) {
      node.put("type", "finished").put("upTo", finished.upTo());
    } else {
      writeReach(((Marker.Everything) marker).reach(), node.put("type", "everything"));
    }
    return Json.write(node);
  }

  private static Marker readMarker(byte[] json) {
    JsonNode node = Json.read(json);
    String type = Json.text(node, "type");
    return switch (type) {
      case "everything" -> new Marker.Everything(readReach(node));
      case "items" ->
          new Marker.Items(numbers(node, "serials"), numbers(node, "commits"), readReach(node));
      case "finished" -> new Marker.Finished(Json.number(node, "upTo"));
      default -> throw Json.tooNew("a marker of type " + Quoting.quote(type));
    };
  }

  private static void writeReach(Marker.Reach reach, ObjectNode node) {
    if (!reach.targets().isEmpty()) {
      Json.putTime(node, "time", reach.time());
      Json.putNumbers(node, "targets", reach.targets());
    }
  }

  private static Marker.Reach readReach(JsonNode node) {
    return node.has("targets")
        ? new Marker.Reach(Json.time(node, "time"), numbers(node, "targets"))
        : Marker.Reach.NONE;
  }

  private static Set<Long> numbers(JsonNode node, String field) {
    return new HashSet<>(Json.list(Json.required(node, field), JsonNode::asLong));
  }
}
