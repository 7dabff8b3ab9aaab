package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.recall.Cards;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Notes;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The searchable part of a hot view: all facts, and the newest episodes that fit. It is built on
 * the first recall, so that writing, listing and exporting never pay for it.
 */
public final class BoundedSearchIndex {
  private static final Logger log = LoggerFactory.getLogger(BoundedSearchIndex.class);

  private static final int MIN_EPISODES = 50;

  /** The most episodes that are added under one hold of the view's lock. */
  private static final int SLICE = 1_000;

  private final MemoryScope owner;
  private final long ownerBytes;
  private final Predicate<Episode> isSearched;

  /**
   * What a blob of vectors is of: a memory's whole text, or the sentences of an episode or of
   * notes.
   */
  public enum Coverage {
    WHOLE,
    SENTENCES
  }

  private final NavigableSet<Long> unembedded = new TreeSet<>();
  private final NavigableSet<Long> withoutSentences = new TreeSet<>();

  /** Serials whose stored vectors are missing or unusable, by what is to be made again. */
  private final Map<Coverage, Set<Long>> spoilt = new EnumMap<>(Coverage.class);

  private @Nullable Calibration calibration;
  private @Nullable SearchIndex index;

  /** The cards to build from, and the calibration that they were made with. */
  private Cards cards = new Cards();

  private @Nullable Calibration ofCards;
  private long addedUpTo;
  private long arrivalsOutOfOrder;
  private int episodes;
  private int capacity = Integer.MAX_VALUE;
  private boolean isPartial;
  private boolean warned;
  private volatile boolean served;

  BoundedSearchIndex(MemoryScope owner, long ownerBytes, Predicate<Episode> isSearched) {
    this.isSearched = isSearched;
    this.owner = owner;
    this.ownerBytes = ownerBytes;
  }

  /** Returns the index, unless it has not been built to the end or must be built again. */
  public Optional<SearchIndex> index() {
    return Optional.ofNullable(isPartial ? null : index);
  }

  /** Returns whether the last {@link #update} has left more to add. */
  public boolean isPartial() {
    return isPartial;
  }

  /** Notes that the index has answered a search, which tells a turn that this owner is warm. */
  public void served() {
    served = true;
  }

  boolean hasServed() {
    return served;
  }

  /** Returns the serials in the index that still lack these vectors. */
  public NavigableSet<Long> lacking(Coverage coverage) {
    return coverage == Coverage.WHOLE ? unembedded : withoutSentences;
  }

  @SuppressWarnings(
      "ReferenceEquality") // A calibrator returns the same object until it has a better one.
  public boolean isCurrent(OwnerState state, Calibration wanted) {
    return index != null
        && calibration == wanted
        && addedUpTo == state.lastSerial()
        && arrivalsOutOfOrder == state.arrivalsOutOfOrder();
  }

  /** Returns whether the index is about to be built, and nobody has offered it cards. */
  @SuppressWarnings("ReferenceEquality")
  public boolean wantsCards(OwnerState state, Calibration wanted) {
    return ofCards != wanted
        && !state.checkpoint().segments().isEmpty()
        && (index == null || isPartial || isOutgrown(state) || isOutdated(state, wanted));
  }

  /** Takes cards, which it keeps until it has been built. */
  public void offer(Cards offered, Calibration madeWith) {
    cards = offered;
    ofCards = madeWith;
  }

  /**
   * Adds a slice of what the state has gained. An index that has outgrown its room starts again,
   * smaller.
   */
  @SuppressWarnings("ReferenceEquality")
  public void update(OwnerState state, Calibration wanted, boolean withVectors) {
    long room = room(state);
    if (index != null && isOutgrown(state)) {
      capacity = (int) (0.75 * episodes * room / index.weight());
      discard();
    }
    if (isOutdated(state, wanted)) {
      discard();
    }
    Cards usable = ofCards == wanted ? cards : new Cards();
    long episodesAfter = addedUpTo;
    if (index == null) {
      index = new SearchIndex(wanted);
      calibration = wanted;
      arrivalsOutOfOrder = state.arrivalsOutOfOrder();
      episodesAfter = newestThatDoesNotFit(state, room, withVectors);
    }
    long upTo = state.lastSerial();
    int left = SLICE;
    for (Episode episode : state.episodes().bySerial().tailMap(episodesAfter, false).values()) {
      if (left-- == 0) {
        upTo = episode.serial() - 1;
        break;
      }
      episodes++;
      if (isSearched.test(episode) && !index.add(episode, usable)) {
        if (index.add(episode) && withVectors) {
          withoutSentences.add(episode.serial());
        }
        expectVectors(episode.serial(), withVectors);
      }
    }
    for (FactChange statement :
        state.facts().changes().subMap(addedUpTo, false, upTo, true).values()) {
      if (statement.asserts() && !index.addFact(statement.serial(), statement.text(), usable)) {
        index.addFact(statement.serial(), statement.text());
        expectVectors(statement.serial(), withVectors);
      }
    }
    for (Notes notes : state.notes().bySerial().subMap(addedUpTo, false, upTo, true).values()) {
      Episode source = state.episodes().byId(notes.id()).orElse(null);
      if (source != null && index.addNotes(source, notes) && withVectors) {
        withoutSentences.add(notes.serial());
      }
    }
    addedUpTo = upTo;
    isPartial = upTo < state.lastSerial();
    if (!isPartial) {
      index.settle();
      dropCards();
    }
  }

  /** Has a dormant memory lack its vectors, which the caller is about to attach. */
  public void wake(long serial) {
    if (index != null && index.wake(serial)) {
      unembedded.add(serial);
      withoutSentences.add(serial);
    }
  }

  public void attach(Coverage coverage, Map<Long, Vectors> bySerial) {
    bySerial.forEach(
        (serial, vectors) -> {
          if ((lacking(coverage).remove(serial) || spoilt(coverage).remove(serial))
              && index != null) {
            if (coverage == Coverage.WHOLE) {
              index.attach(serial, vectors);
            } else {
              index.attachSentences(serial, vectors);
            }
          }
        });
  }

  /**
   * Notes that the vectors which an item still lacks are not in the store, so that they are made
   * again.
   */
  public void spoil(Coverage coverage, long serial) {
    if (lacking(coverage).remove(serial)) {
      spoilt(coverage).add(serial);
    }
  }

  /** Returns some of the serials whose vectors must be made again. */
  public List<Long> spoilt(int limit) {
    return spoilt.values().stream().flatMap(Set::stream).distinct().limit(limit).toList();
  }

  /** Notes that these items' vectors have been made again, whether or not any came of it. */
  public void mended(Set<Long> serials) {
    spoilt.values().forEach(coverage -> coverage.removeAll(serials));
  }

  private Set<Long> spoilt(Coverage coverage) {
    return spoilt.computeIfAbsent(coverage, first -> new HashSet<>());
  }

  private long room(OwnerState state) {
    return Math.max(ownerBytes - state.weight(), ownerBytes / 4);
  }

  private boolean isOutgrown(OwnerState state) {
    return index != null && index.weight() > room(state) && episodes > MIN_EPISODES * 2;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isOutdated(OwnerState state, Calibration wanted) {
    return arrivalsOutOfOrder != state.arrivalsOutOfOrder() || calibration != wanted;
  }

  private void dropCards() {
    if (ofCards != null) {
      cards = new Cards();
      ofCards = null;
    }
  }

  void remove(Set<Long> serials) {
    mended(serials);
    serials.forEach(withoutSentences::remove);
    serials.forEach(unembedded::remove);
    if (index != null) {
      index.remove(serials);
    }
  }

  void discard() {
    index = null;
    isPartial = false;
    served = false;
    spoilt.clear();
    unembedded.clear();
    withoutSentences.clear();
    addedUpTo = 0;
    episodes = 0;
  }

  long weight() {
    return (index == null ? 0 : index.weight())
        + 64L * (unembedded.size() + withoutSentences.size());
  }

  private void expectVectors(long serial, boolean withVectors) {
    if (withVectors) {
      unembedded.add(serial);
    }
  }

  private long newestThatDoesNotFit(OwnerState state, long room, boolean withVectors) {
    long used = 0;
    int count = 0;
    for (Episode episode : state.episodes().bySerial().descendingMap().values()) {
      int chars = episode.text().length();
      used += 200 + chars + (withVectors ? 1_600 + 12L * Math.min(chars, 1_000) : 0);
      used += episode.role() == Role.USER ? (withVectors ? 10L : 6L) * Math.min(chars, 3_000) : 0;
      if (count >= MIN_EPISODES && (used > room || count >= capacity)) {
        warn(count, state.episodes().bySerial().size());
        return episode.serial();
      }
      count++;
    }
    return 0;
  }

  private void warn(int searchable, int all) {
    if (!warned) {
      warned = true;
      log.warn(
          "{} is too large for the cache: recall searches all facts but only the newest {} of {} episodes. Nothing is lost; raise the cache size or the heap to search them all.",
          owner,
          searchable,
          all);
    }
  }
}
