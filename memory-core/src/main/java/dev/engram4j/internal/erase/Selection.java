package dev.engram4j.internal.erase;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.text.Cue;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Exactly what is to be taken from one owner, and what becomes of it. Every way of taking away
 * makes one, {@link Copies} completes it, and {@link Erasure} applies it.
 */
public final class Selection {
  final Fate fate;

  /** What goes, by serial. An episode goes whole unless it has a remainder. */
  final NavigableMap<Long, MemoryEntry> items = new TreeMap<>();

  /** What is left of the masked episodes, by their serials. */
  final Map<Long, Episode> remainders = new HashMap<>();

  /** The serials of windows' messages that go, beyond those that hold a selected text. */
  final Set<Long> slots = new HashSet<>();

  /** The conversations whose windows and links go, with every commit that names them. */
  final Set<MemoryScope> windows = new HashSet<>();

  /** What the marker's reach names, beyond the selected turns. */
  final Set<Long> targets = new HashSet<>();

  /** The episodes in which repeats of the selected facts and sentences count as copies. */
  Predicate<Episode> searched = any -> false;

  /**
   * The text that takes the place of what goes. The facts that it still tells are not searched for.
   */
  String retold = "";

  Mentions mentions = Mentions.NONE;
  boolean hasCopies;

  /** Whether all of it is withheld already, so that a masked message is what was to be left. */
  boolean isWithheld;

  @Nullable Withholding withholding;

  /** The reach of the lost erasure that this repeats. */
  Marker.@Nullable Reach reach;

  public Selection(Fate fate) {
    this.fate = fate;
  }

  /** Starts a selection that is to be withheld. */
  public static Selection hiddenBy(Withholding withholding) {
    Selection selection = new Selection(Fate.HIDE);
    selection.withholding = withholding;
    return selection;
  }

  /** Adds items whole. */
  public Selection add(Collection<? extends MemoryEntry> whole) {
    for (MemoryEntry item : whole) {
      items.put(item.serial(), item);
      remainders.remove(item.serial());
    }
    return this;
  }

  /** Adds a part of an episode, by what is to be left of it. */
  public Selection leave(Episode episode, Episode remainder) {
    items.put(episode.serial(), episode);
    remainders.put(episode.serial(), remainder);
    return this;
  }

  public boolean isEmpty() {
    return items.isEmpty();
  }

  /** Says that this lacks no copy, so that none is looked for. */
  public Selection complete() {
    hasCopies = true;
    return this;
  }

  /** Adds what a function masks in an episode's text and metadata. */
  void mask(Episode episode, UnaryOperator<String> mask) {
    left(episode)
        .ifPresent(
            before -> {
              Map<String, String> metadata = new HashMap<>(before.metadata());
              metadata.replaceAll((key, value) -> mask.apply(value));
              Episode after = before.with(Limits.clip(mask.apply(before.text())), metadata);
              if (!after.equals(before)) {
                leave(episode, after);
              }
            });
  }

  /** Returns what would be left of an episode, which is all of one that is not selected. */
  Optional<Episode> left(Episode episode) {
    return has(episode)
        ? Optional.ofNullable(remainders.get(episode.serial()))
        : Optional.of(episode);
  }

  String textLeft(Episode episode) {
    return left(episode).map(Episode::text).orElse("");
  }

  boolean has(MemoryEntry item) {
    return items.containsKey(item.serial());
  }

  /** Returns the items of a type, oldest first. */
  <T extends MemoryEntry> List<T> all(Class<T> type) {
    return items.values().stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Returns the episodes that go whole. */
  List<Episode> whole() {
    return all(Episode.class).stream().filter(episode -> left(episode).isEmpty()).toList();
  }

  boolean takesAllergy() {
    return all(FactChange.class).stream().anyMatch(FactMentions::isAllergy)
        || all(Episode.class).stream()
            .anyMatch(
                one ->
                    one.role() == Role.USER
                        && (left(one).isEmpty()
                            ? Cue.ALLERGY.isIn(one.text())
                            : Cue.ALLERGY_TOLD
                                .matcher(one.text())
                                .results()
                                .anyMatch(told -> !textLeft(one).contains(told.group()))));
  }

  /** Returns the sentences of an episode that do not stay as they are. */
  Stream<String> takenFrom(Episode episode) {
    String left = textLeft(episode);
    return Mentions.sentencesOf(episode.text()).stream()
        .filter(sentence -> !left.contains(sentence));
  }

  /** Returns the erasure of those of these items that pass a test. */
  Selection erasing(Predicate<MemoryEntry> goes) {
    Selection narrowed =
        new Selection(Fate.ERASE).add(items.values().stream().filter(goes).toList());
    narrowed.remainders.putAll(remainders);
    narrowed.remainders.keySet().retainAll(narrowed.items.keySet());
    narrowed.slots.addAll(slots);
    narrowed.searched = searched;
    narrowed.mentions = mentions;
    narrowed.hasCopies = hasCopies;
    narrowed.isWithheld = isWithheld;
    return narrowed;
  }
}
