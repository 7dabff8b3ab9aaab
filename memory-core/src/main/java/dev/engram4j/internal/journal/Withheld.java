package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Withholding;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The items that a {@link Withholding} has taken out of an owner's state. They are in none of its
 * other collections, so no reader needs a filter. What is left of an episode is another episode
 * with the same id, a later version of it.
 */
public final class Withheld {
  private static final int ITEM_BYTES = 600;
  private static final int NUMBER_BYTES = 60;

  private final NavigableMap<Long, Withholding> withholdings = new TreeMap<>();
  private final NavigableMap<Long, MemoryEntry> items = new TreeMap<>();
  private final Set<Long> named = new HashSet<>();
  private final Set<Long> sentences = new HashSet<>();
  private long weight;

  void add(Withholding withholding) {
    withholdings.put(withholding.serial(), withholding);
    named.addAll(withholding.held());
    sentences.addAll(withholding.sentences());
  }

  /** Takes an item if a withholding names it. An erasure may restate either one first. */
  boolean takes(MemoryEntry item) {
    boolean isNamed = named.contains(item.serial());
    if (isNamed && items.put(item.serial(), item) == null) {
      weight += weigh(item);
    }
    return isNamed;
  }

  void remove(Set<Long> serials) {
    for (Long serial : serials) {
      MemoryEntry item = items.remove(serial);
      weight -= item == null ? 0 : weigh(item);
    }
    if (withholdings.keySet().removeAll(serials)) {
      sentences.clear();
      withholdings.values().forEach(left -> sentences.addAll(left.sentences()));
    }
  }

  /** Returns the withholdings by serial. */
  public NavigableMap<Long, Withholding> withholdings() {
    return Collections.unmodifiableNavigableMap(withholdings);
  }

  public boolean isEmpty() {
    return items.isEmpty();
  }

  /** Returns the items of a type, oldest first. */
  public <T extends MemoryEntry> Stream<T> items(Class<T> type) {
    return items.values().stream().filter(type::isInstance).map(type::cast);
  }

  /** Returns the items of a withholding that have not been erased, oldest first. */
  public List<MemoryEntry> of(Withholding withholding) {
    return withholding.held().stream().sorted().flatMap(serial -> item(serial).stream()).toList();
  }

  public Optional<MemoryEntry> item(long serial) {
    return Optional.ofNullable(items.get(serial));
  }

  /** Returns the {@linkplain Withholding#sentences fingerprints} of all withholdings. */
  public Set<Long> sentences() {
    return Collections.unmodifiableSet(sentences);
  }

  long weight() {
    return weight + (long) NUMBER_BYTES * (2 * named.size() + 2 * sentences.size());
  }

  private static long weigh(MemoryEntry item) {
    return ITEM_BYTES + 2L * item.text().length();
  }
}
