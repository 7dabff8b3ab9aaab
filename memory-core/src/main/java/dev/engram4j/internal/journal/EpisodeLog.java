package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.support.SortedMaps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** One owner's episodes, with the ways to look them up. Collections are views. */
public final class EpisodeLog {
  private static final int OVERHEAD_BYTES = 520;
  private static final int CONVERSATION_BYTES = 120;
  private static final BinaryOperator<Episode> LATER =
      BinaryOperator.maxBy(Comparator.comparingLong(Episode::serial));

  private final NavigableMap<Long, Episode> bySerial = new TreeMap<>();
  private final NavigableMap<Long, Episode> byPlace = new TreeMap<>();
  private final Map<String, Episode> byId = new HashMap<>();
  private final Map<String, List<Episode>> byTurn = new HashMap<>();
  private final Map<MemoryScope, NavigableMap<Long, Episode>> byConversation = new HashMap<>();
  private final Map<String, Integer> countByAgent = new HashMap<>();
  private final ConversationIndex index = new ConversationIndex();
  private int markedRequests;
  private long lastAwaitingExtraction;
  private int tellingOfUser;
  private long weight;

  /** Adds an episode, and returns whether it was new. */
  boolean add(Episode episode) {
    Long serial = episode.serial();
    if (bySerial.putIfAbsent(serial, episode) != null) {
      return false;
    }
    Long place = episode.place() == episode.serial() ? serial : Long.valueOf(episode.place());
    // An episode that is about to be withheld may arrive after the version that took its place.
    byPlace.merge(place, episode, LATER);
    byId.merge(episode.id(), episode, LATER);
    byTurn.computeIfAbsent(episode.turnId(), id -> new ArrayList<>(2)).add(episode);
    byConversation
        .computeIfAbsent(Scopes.conversationOf(episode.scope()), scope -> new TreeMap<>())
        .merge(place, episode, LATER);
    episode.scope().agent().ifPresent(agent -> countByAgent.merge(agent, 1, Integer::sum));
    index.added(Scopes.conversationOf(episode.scope()), episode);
    markedRequests += episode.isMarkedRequest() ? 1 : 0;
    if (episode.awaitsExtraction()) {
      lastAwaitingExtraction = Math.max(lastAwaitingExtraction, episode.serial());
    }
    tellingOfUser += episode.tellsOfUser() ? 1 : 0;
    weight += weigh(episode);
    return true;
  }

  void remove(Set<Long> serials) {
    Set<MemoryScope> changed = new HashSet<>();
    for (Long serial : serials) {
      Episode episode = bySerial.remove(serial);
      if (episode != null) {
        remove(episode);
        changed.add(Scopes.conversationOf(episode.scope()));
      }
    }
    changed.removeIf(scope -> scope.conversation().isEmpty());
    changed.forEach(scope -> index.refresh(scope, conversation(scope).descendingMap().values()));
  }

  private void remove(Episode episode) {
    markedRequests -= episode.isMarkedRequest() ? 1 : 0;
    byPlace.remove(episode.place(), episode);
    byId.remove(episode.id(), episode);
    byTurn.computeIfPresent(
        episode.turnId(),
        (id, turn) -> {
          turn.remove(episode);
          return turn.isEmpty() ? null : turn;
        });
    byConversation.computeIfPresent(
        Scopes.conversationOf(episode.scope()),
        (scope, episodes) -> {
          episodes.remove(episode.place(), episode);
          return episodes.isEmpty() ? null : episodes;
        });
    episode
        .scope()
        .agent()
        .ifPresent(
            agent ->
                countByAgent.computeIfPresent(
                    agent, (same, count) -> count == 1 ? null : count - 1));
    tellingOfUser -= episode.tellsOfUser() ? 1 : 0;
    weight -= weigh(episode);
  }

  /** Returns the episodes in the order in which their texts were written. */
  public NavigableMap<Long, Episode> bySerial() {
    return Collections.unmodifiableNavigableMap(bySerial);
  }

  /** Returns the episodes in the order in which they happened to be recorded. */
  public NavigableMap<Long, Episode> byPlace() {
    return Collections.unmodifiableNavigableMap(byPlace);
  }

  public Optional<Episode> byId(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** Returns the episode with an id, if a reader sees it. */
  public Optional<Episode> byId(MemoryScope reader, String id) {
    return byId(id).filter(episode -> Scopes.sees(reader, episode.scope()));
  }

  /** Returns the episodes before a place that a reader sees, newest first. */
  public Stream<Episode> before(MemoryScope reader, long place) {
    return SortedMaps.values(byPlace.headMap(place, false).descendingMap())
        .filter(episode -> Scopes.sees(reader, episode.scope()));
  }

  /** Returns the episodes of a turn under a scope's very agent, since agents choose keys apart. */
  public List<Episode> turn(MemoryScope scope, String id) {
    return turn(id).stream()
        .filter(episode -> episode.scope().agent().equals(scope.agent()))
        .toList();
  }

  /** Returns a copy of the episodes with a turn id, under whichever agent, in order. */
  public List<Episode> turn(String id) {
    return byTurn.getOrDefault(id, List.of()).stream()
        .sorted(Comparator.comparingLong(Episode::place))
        .toList();
  }

  /** Returns a scope and, if it has no agent, the same under each service that has episodes. */
  public Stream<MemoryScope> inEachService(MemoryScope scope) {
    return Scopes.andServices(scope, countByAgent.keySet());
  }

  /** Returns the episodes of the scope's agent and conversation, by place. */
  public NavigableMap<Long, Episode> conversation(MemoryScope scope) {
    return Collections.unmodifiableNavigableMap(
        byConversation.getOrDefault(Scopes.conversationOf(scope), Collections.emptyNavigableMap()));
  }

  /** Returns each agent and conversation that has episodes; a scope may name neither. */
  public Set<MemoryScope> conversations() {
    return Collections.unmodifiableSet(byConversation.keySet());
  }

  public ConversationIndex index() {
    return index;
  }

  /**
   * Returns whether any {@linkplain Episode#isMarkedRequest marked request} awaits its migration.
   */
  boolean hasMarkedRequests() {
    return markedRequests > 0;
  }

  /** Returns the agents that have episodes. */
  public Set<String> agents() {
    return Collections.unmodifiableSet(countByAgent.keySet());
  }

  /** Returns the highest serial that was ever left for a background extractor, or 0. */
  public long lastAwaitingExtraction() {
    return lastAwaitingExtraction;
  }

  /** Counts the messages on which a model may take notes. */
  public int tellingOfUser() {
    return tellingOfUser;
  }

  long weight() {
    return weight + (long) CONVERSATION_BYTES * byConversation.size();
  }

  private static long weigh(Episode episode) {
    long chars = (long) episode.text().length() + episode.id().length();
    for (Map.Entry<String, String> entry : episode.metadata().entrySet()) {
      chars += 50 + entry.getKey().length() + entry.getValue().length();
    }
    return OVERHEAD_BYTES + 2 * chars;
  }
}
