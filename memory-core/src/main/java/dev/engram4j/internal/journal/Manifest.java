package dev.engram4j.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EngramException;
import dev.engram4j.internal.store.Failures;
import dev.engram4j.internal.store.format.Crypto;
import dev.engram4j.internal.store.format.DamageException;
import dev.engram4j.internal.store.format.Envelope;
import dev.engram4j.internal.store.format.Json;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What holds for a whole store. It is the last commit of a journal of its own, as plain JSON.
 *
 * @param embedder the id of the embedder whose vectors the store holds, once one has opened it
 * @param keyCheck a sample that only the right keys decrypt, once the store is encrypted
 */
public record Manifest(@Nullable String embedder, @Nullable String keyCheck) {
  public static final String JOURNAL = Names.MANIFEST;

  private static final Manifest BLANK = new Manifest(null, null);

  /** Only a change of embedder or the start of encryption adds a version. */
  private static final int MAX_VERSIONS = 100_000;

  /**
   * Checks, before any write, that the store suits this embedder and these keys, and notes them if
   * it had none.
   */
  public static void admit(Store store, @Nullable String embedder, @Nullable KeyProvider keys) {
    Crypto crypto = new Crypto(keys);
    update(
        store,
        stored -> new Manifest(stored.admitEmbedder(embedder, store), stored.admitKeys(crypto)));
  }

  /** Returns a store's manifest, unless no memory has ever opened it. */
  public static Optional<Manifest> read(Store store) {
    List<byte[]> versions = store.read(JOURNAL, 1, MAX_VERSIONS);
    return versions.isEmpty() ? Optional.empty() : Optional.of(parse(store, versions));
  }

  /** Applies a change atomically, and returns the result. An empty store has an empty manifest. */
  public static Manifest update(Store store, UnaryOperator<Manifest> change) {
    while (true) {
      List<byte[]> versions = store.read(JOURNAL, 1, MAX_VERSIONS);
      Manifest stored = versions.isEmpty() ? BLANK : parse(store, versions);
      Manifest changed = change.apply(stored);
      if ((!versions.isEmpty() && changed.equals(stored))
          || store.append(JOURNAL, versions.size() + 1L, changed.toBytes())) {
        return changed;
      }
    }
  }

  /** Returns what is wrong with a store's manifest, if anything. */
  public static Optional<String> damage(Store store) {
    try {
      return read(store).isEmpty() && !store.journals("", "", 1).isEmpty()
          ? Optional.of("is missing")
          : Optional.empty();
    } catch (EngramException e) {
      if (e.getCause() instanceof DamageException damage) {
        return Optional.of(String.valueOf(damage.getMessage()));
      }
      throw e;
    }
  }

  /** Replaces the manifest with a blank one, which the next memory to open the store fills in. */
  public static void reset(Store store) {
    store.append(JOURNAL, store.read(JOURNAL, 1, MAX_VERSIONS).size() + 1L, BLANK.toBytes());
  }

  private @Nullable String admitEmbedder(@Nullable String offered, Store store) {
    if (embedder != null && offered != null && !embedder.equals(offered)) {
      throw EngramException.permanent(
          "The store "
              + store.location()
              + " holds vectors of the embedder "
              + Quoting.quote(embedder)
              + " and was opened with "
              + Quoting.quote(offered)
              + ". Use the first, or embed everything again with: engram4j --store LOCATION reindex",
          null);
    }
    return embedder == null ? offered : embedder;
  }

  private @Nullable String admitKeys(Crypto crypto) {
    if (keyCheck != null) {
      crypto.decrypt(JOURNAL, JOURNAL, Base64.getDecoder().decode(keyCheck));
      return keyCheck;
    }
    return crypto.isOn()
        ? Base64.getEncoder().encodeToString(crypto.encrypt(JOURNAL, JOURNAL, new byte[1]))
        : null;
  }

  private static Manifest parse(Store store, List<byte[]> versions) {
    try {
      JsonNode node = Json.read(versions.get(versions.size() - 1));
      Envelope.requireKnown(Json.required(node, "format").asInt());
      Manifest manifest =
          new Manifest(Json.optionalText(node, "embedder"), Json.optionalText(node, "keyCheck"));
      // A manifest without a checksum is trusted.
      if (node.path("checksum").asLong(manifest.checksum()) != manifest.checksum()) {
        throw new DamageException("does not match its checksum");
      }
      return manifest;
    } catch (DamageException e) {
      throw Failures.damaged(store.location(), "its manifest " + e.getMessage(), e);
    }
  }

  private byte[] toBytes() {
    ObjectNode node = Json.object().put("format", Envelope.FORMAT);
    Json.putIfPresent(node, "embedder", embedder);
    Json.putIfPresent(node, "keyCheck", keyCheck);
    return Json.write(node.put("checksum", checksum()));
  }

  private long checksum() {
    CRC32C crc = new CRC32C();
    crc.update((embedder + " " + keyCheck).getBytes(UTF_8));
    return crc.getValue();
  }
}
