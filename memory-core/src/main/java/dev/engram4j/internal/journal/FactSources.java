package dev.engram4j.internal.journal;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which fact changes rest on which episodes. One rests on its own message, and on any from which it
 * borrowed a name: after "My sister is called Mia", "My sister is a nurse" gives a fact about Mia,
 * which must go with the last mention of her.
 */
public final class FactSources {
  private static final Pattern CAPITALISED = Pattern.compile("\\p{Lu}[\\p{L}\\p{M}]+");

  private final EpisodeLog episodes;
  private final Map<String, List<FactChange>> byEpisode = new HashMap<>();

  /** By each name that their own message lacks, or lacked before it was rewritten. */
  private final Map<String, Set<FactChange>> borrowers = new HashMap<>();

  FactSources(EpisodeLog episodes) {
    this.episodes = episodes;
  }

  void added(FactChange change) {
    if (change.episodeId() != null) {
      byEpisode.computeIfAbsent(change.episodeId(), id -> new ArrayList<>(1)).add(change);
      noteBorrowed(change);
    }
  }

  /** An episode can follow its facts, when an erasure restates or rewrites it. */
  void added(Episode episode) {
    statedIn(episode).forEach(this::noteBorrowed);
  }

  void removed(FactChange change) {
    if (change.episodeId() != null) {
      remove(byEpisode, change.episodeId(), change);
      namesIn(change).forEach(name -> remove(borrowers, name, change));
    }
  }

  /** Returns the fact changes that must go with some episodes. */
  public Set<FactChange> restingOn(Collection<Episode> erased) {
    Set<FactChange> resting = new HashSet<>();
    erased.forEach(episode -> resting.addAll(statedIn(episode)));
    borrowers.forEach(
        (name, changes) -> {
          if (isOnlyIn(erased, name)) {
            changes.stream()
                .filter(change -> borrowedBy(change).anyMatch(name::equals))
                .forEach(resting::add);
          }
        });
    return resting;
  }

  /** Returns the fact changes that name an episode as their source. */
  public List<FactChange> statedIn(Episode episode) {
    return byEpisode.getOrDefault(episode.id(), List.of());
  }

  private void noteBorrowed(FactChange change) {
    borrowedBy(change)
        .forEach(name -> borrowers.computeIfAbsent(name, first -> new HashSet<>()).add(change));
  }

  private Stream<String> borrowedBy(FactChange change) {
    return Stream.ofNullable(change.episodeId())
        .flatMap(id -> episodes.byId(id).stream())
        .flatMap(source -> namesIn(change).filter(name -> !mentions(source, name)));
  }

  private boolean isOnlyIn(Collection<Episode> erased, String name) {
    if (erased.stream().noneMatch(one -> one.role() == Role.USER && mentions(one, name))) {
      return false;
    }
    Set<Long> serials = erased.stream().map(Episode::serial).collect(toSet());
    return episodes.bySerial().values().stream()
        .filter(episode -> episode.role() == Role.USER && !serials.contains(episode.serial()))
        .noneMatch(episode -> mentions(episode, name));
  }

  private static void remove(
      Map<String, ? extends Collection<FactChange>> index, String key, FactChange change) {
    Collection<FactChange> changes = index.get(key);
    if (changes != null && changes.remove(change) && changes.isEmpty()) {
      index.remove(key);
    }
  }

  /** The first word of a fact's sentence is capitalised whatever it is, so it does not count. */
  private static Stream<String> namesIn(FactChange change) {
    String rest = change.text().substring(change.text().indexOf(' ') + 1);
    return CAPITALISED
        .matcher(change.subject() + " " + change.value() + " " + rest)
        .results()
        .map(MatchResult::group);
  }

  private static boolean mentions(Episode episode, String name) {
    String text = episode.text();
    for (int at = 0; at + name.length() <= text.length(); at++) {
      int end = at + name.length();
      if ((at == 0 || !Character.isLetter(text.charAt(at - 1)))
          && text.regionMatches(true, at, name, 0, name.length())
          && (end == text.length() || !Character.isLetter(text.charAt(end)))) {
        return true;
      }
    }
    return episode.speaker().filter(speaker -> speaker.contains(name)).isPresent();
  }
}
