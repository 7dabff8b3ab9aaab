package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.store.format.Deflated;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Serials;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** The stored form of a search index: a {@link Card} for each of some memories. Not thread-safe. */
public final class Cards {
  /**
   * Rises with any change to what a card holds of a text: its terms, its statements, the weights of
   * their priors, or the stored form. Cards of another version are made again.
   */
  static final int VERSION = 1;

  private final Map<Long, Card> byScatteredSerial = new HashMap<>();

  /** Returns the name of all that cards depend on beside their texts. */
  public static String kind(String embedderId, Calibration calibration) {
    return Names.digest(VERSION + "." + calibration.fingerprint(), embedderId);
  }

  /** Returns the cards of those of an index's memories that pass a test, ready to be stored. */
  public static byte[] toBytes(SearchIndex index, LongPredicate serials) {
    return Deflated.write(out -> new CardWriter(out).write(index, serials));
  }

  public static Cards fromBytes(byte[] bytes) {
    Cards cards = new Cards();
    new CardReader(Deflated.read(bytes))
        .read((serial, card) -> cards.byScatteredSerial.put(Serials.scatter(serial), card));
    return cards;
  }

  public void addAll(Cards more) {
    byScatteredSerial.putAll(more.byScatteredSerial);
  }

  @Nullable Card of(long serial) {
    return byScatteredSerial.get(Serials.scatter(serial));
  }
}
