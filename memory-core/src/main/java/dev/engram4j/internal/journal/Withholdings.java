package dev.engram4j.internal.journal;

import static java.util.stream.Collectors.joining;

import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Scopes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What an owner's requests to forget keep from recall. A request is an episode whose metadata names
 * those episodes, so erasing it brings them back, and it moves with an export or a merge.
 *
 * <p>When a conversation without a user starts anew, all that it held before is withheld too.
 */
public final class Withholdings {
  /** The kind of a request's episode. */
  public static final EpisodeKind KIND = EpisodeKind.of("forget");

  /** The metadata that lists hashes of episodes' ids, or is {@link #ALL_BEFORE}. */
  public static final String KEY = "withholds";

  public static final String ALL_BEFORE = "all";

  private static final String ENDED = "withheld:";

  /** The hashes of this many episodes fit in an episode's metadata, with room to spare. */
  private static final int MAX_EPISODES = 5_000;

  private record ParsedRequest(Episode episode, Set<String> hashes) {}

  private final NavigableMap<Long, ParsedRequest> requests = new TreeMap<>();

  /** The place up to which episodes are withheld, by their agent, or by "" for none. */
  private final Map<String, Long> ended = new HashMap<>();

  /**
   * Returns the entry that withholds all that was recorded under a scope's agent, or none, up to a
   * place.
   */
  public static Entry.Progress upTo(long place, MemoryScope scope) {
    return new Entry.Progress(ENDED + scope.agent().orElse(""), place);
  }

  /**
   * Returns the metadata value that withholds these episodes, or the last of them if they are too
   * many.
   */
  public static String naming(List<Episode> episodes) {
    return episodes.stream()
        .skip(Math.max(0, episodes.size() - MAX_EPISODES))
        .map(Withholdings::hash)
        .collect(joining(" "));
  }

  public static boolean isRequest(Episode episode) {
    return episode.role() == Role.USER
        && episode.kind().equals(KIND)
        && episode.metadata().containsKey(KEY);
  }

  public boolean isEmpty() {
    return requests.isEmpty() && ended.isEmpty();
  }

  /** Returns the requests, oldest first. */
  public Stream<Episode> requests() {
    return requests.values().stream().map(ParsedRequest::episode);
  }

  /** Returns whether an episode is withheld. */
  public boolean hides(Episode episode) {
    return (!ended.isEmpty()
            && episode.place() <= ended.getOrDefault(episode.scope().agent().orElse(""), 0L))
        || wasAskedToForget(episode);
  }

  /**
   * Returns whether a request to forget withholds an episode. A request also withholds its own
   * turn, whose answer may repeat what was to be forgotten.
   */
  public boolean wasAskedToForget(Episode episode) {
    if (requests.isEmpty()) {
      return false;
    }
    String hash = hash(episode);
    for (ParsedRequest request : requests.values()) {
      Episode asked = request.episode();
      if (request.hashes().contains(hash)
          || (episode.turnId().equals(asked.turnId())
              && episode.scope().agent().equals(asked.scope().agent()))
          || (request.hashes().contains(ALL_BEFORE)
              && episode.place() < asked.place()
              && Scopes.sees(asked.scope(), episode.scope()))) {
        return true;
      }
    }
    return false;
  }

  void added(Episode episode) {
    if (isRequest(episode)) {
      requests.put(
          episode.serial(),
          new ParsedRequest(
              episode,
              Set.copyOf(List.of(episode.metadata().getOrDefault(KEY, "").split(" ", -1)))));
    }
  }

  void noted(Entry.Progress progress) {
    if (progress.task().startsWith(ENDED)) {
      ended.put(progress.task().substring(ENDED.length()), progress.upTo());
    }
  }

  void removed(long serial) {
    requests.remove(serial);
  }

  private static String hash(Episode episode) {
    return Integer.toHexString(episode.id().hashCode());
  }
}
