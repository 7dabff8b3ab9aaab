package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Episode;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One owner's conversations in order of their last activity, so that a page costs only its length.
 */
public final class ConversationIndex {

  /** The time and place of a conversation's last episode. */
  public record Activity(Instant time, long place) {}

  private static final Comparator<Activity> NEWEST_FIRST =
      Comparator.comparing(Activity::time).thenComparingLong(Activity::place).reversed();

  private final Map<MemoryScope, Activity> last = new HashMap<>();
  private final Map<MemoryScope, Episode> titles = new HashMap<>();
  private final NavigableMap<Activity, MemoryScope> newestFirst = new TreeMap<>(NEWEST_FIRST);

  /** Returns the conversations by their last activity, newest first. */
  public NavigableMap<Activity, MemoryScope> newestFirst() {
    return Collections.unmodifiableNavigableMap(newestFirst);
  }

  public Optional<Activity> lastActivity(MemoryScope conversation) {
    return Optional.ofNullable(last.get(conversation));
  }

  /** Returns the title that a conversation was last given. */
  public Optional<String> title(MemoryScope conversation) {
    return Optional.ofNullable(titles.get(conversation)).map(Episode::text);
  }

  void added(MemoryScope conversation, Episode episode) {
    if (episode.isTitle()) {
      titles.merge(conversation, episode, (a, b) -> a.place() > b.place() ? a : b);
    }
    if (conversation.conversation().isPresent() && !episode.isAboutItsConversation()) {
      Activity activity = new Activity(episode.time(), episode.place());
      Activity before = last.get(conversation);
      if (before == null || NEWEST_FIRST.compare(activity, before) < 0) {
        forget(conversation);
        last.put(conversation, activity);
        newestFirst.put(activity, conversation);
      }
    }
  }

  /** Takes a conversation that has lost episodes, with those that it has left. */
  void refresh(MemoryScope conversation, Collection<Episode> left) {
    forget(conversation);
    titles.remove(conversation);
    left.forEach(episode -> added(conversation, episode));
  }

  private void forget(MemoryScope conversation) {
    Optional.ofNullable(last.remove(conversation)).ifPresent(newestFirst::remove);
  }
}
