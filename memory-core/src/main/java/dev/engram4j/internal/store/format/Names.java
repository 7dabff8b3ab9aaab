package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The names of journals and blobs, and fresh ids. All are part of the stored format. */
public final class Names {
  /** The name of the journal that holds what is true of the whole store. */
  public static final String MANIFEST = "store";

  /** The name of the journal that says when tenants were erased or purged. */
  public static final String HORIZONS = "horizons";

  /** What the keys of all blobs with a window's message start with. */
  public static final String WINDOW_BLOBS = "w";

  /** The key of a journal's {@link Outline}. It parses as a blob of serial 0, which no item has. */
  public static final String OUTLINE_BLOB = "o0.1";

  /** The key of the head of a journal's checkpoint. */
  public static final String HEAD_BLOB = "h0.1";

  /** What the keys of all blobs of a checkpoint start with that hold copies of memories. */
  public static final String SEGMENT_BLOBS = "s0.";

  private static final SecureRandom RANDOM = new SecureRandom();

  private Names() {}

  /** Returns the name of an owner's journal, which starts with the prefix of its tenant. */
  public static String journal(MemoryScope owner) {
    String tenant = owner.tenant().orElse("");
    return tenantPrefix(tenant) + hash(16, tenant, owner.ownerKind().name(), owner.ownerId());
  }

  /** Returns what the names of all of a tenant's journals start with. */
  public static String tenantPrefix(String tenant) {
    return hash(8, tenant);
  }

  /** Returns the short form of an embedder's id. */
  public static String embedderTag(String embedderId) {
    return hash(6, embedderId);
  }

  /** Returns the key of the blob with a memory's vectors. */
  public static String vectorBlob(long serial, String embedderTag) {
    return vectorBlobs(serial) + embedderTag;
  }

  /** Returns what the keys of all of a memory's vectors start with. */
  public static String vectorBlobs(long serial) {
    return "v" + serial + ".";
  }

  /** Returns the key of the blob with the vectors of an episode's sentences. */
  public static String sentenceBlob(long serial, String embedderTag) {
    return vectorBlob(serial, embedderTag) + ".s";
  }

  /** Returns the key of an embedder's calibration, a blob of the manifest's journal. */
  public static String calibrationBlob(int version, String embedderTag) {
    return "c" + version + "." + embedderTag;
  }

  /**
   * Returns a key for a window's message. It has a random part, because writers that race for one
   * commit use the same serials.
   */
  public static String windowBlob(long serial) {
    return WINDOW_BLOBS + serial + "." + random();
  }

  /** Returns the key of the blob with copies of the items that an outline names as standing. */
  public static String frontBlob(long outlined) {
    return SEGMENT_BLOBS + "front" + outlined;
  }

  static String segmentBlob(String id) {
    return SEGMENT_BLOBS + id;
  }

  /** Returns whether a blob is part of a checkpoint, and so only a copy. */
  public static boolean isCheckpointBlob(String key) {
    return key.equals(HEAD_BLOB) || key.equals(OUTLINE_BLOB) || key.startsWith(SEGMENT_BLOBS);
  }

  /** Returns whether a blob holds vectors. */
  public static boolean isVectorBlob(String key) {
    return key.startsWith("v");
  }

  /** Returns the serial of the item to which a blob belongs. */
  public static long serialOfBlob(String key) {
    return Long.parseLong(key, 1, key.indexOf('.'), 10);
  }

  /** Returns 64 random bits as lower-case letters and digits. */
  public static String random() {
    return Long.toUnsignedString(RANDOM.nextLong(), Character.MAX_RADIX);
  }

  /** Returns a hash of 32 bits, which is never negative. */
  public static long fingerprint(String... parts) {
    return HexFormat.fromHexDigitsToLong(hash(4, parts));
  }

  /** Returns whether a journal is not one of the store's own. */
  public static boolean isOfOwner(String journal) {
    return !journal.equals(MANIFEST) && !journal.equals(HORIZONS);
  }

  /** Returns a name for some parts that no others share, and that does not show them. */
  public static String digest(String... parts) {
    return hash(10, parts);
  }

  // Hashes lengths and UTF-16 units: UTF-8 would give all broken surrogates the same bytes.
  private static String hash(int bytes, String... parts) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      for (String part : parts) {
        ByteBuffer buffer = ByteBuffer.allocate(Integer.BYTES + 2 * part.length());
        buffer.putInt(part.length()).asCharBuffer().put(part);
        digest.update(buffer.array());
      }
      return HexFormat.of().formatHex(digest.digest(), 0, bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JVM has SHA-256", e);
    }
  }
}
