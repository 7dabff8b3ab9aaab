package dev.engram4j.internal.memory;

import static java.time.ZoneOffset.UTC;

import dev.engram4j.Conversation;
import dev.engram4j.Conversations;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.Slice;
import dev.engram4j.Tally;
import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.erase.Erasure;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.Fate;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.journal.ConversationIndex.Activity;
import dev.engram4j.internal.journal.EpisodeLog;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.ListSlice;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.support.SortedMaps;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The conversations of one owner under one agent, or under none. */
public record ScopedConversations(
    OwnerCache owners, Capture capture, Function<MemoryScope, Tally> erasure, MemoryScope scope)
    implements Conversations {
  private static final int TITLE_CHARS = 200;
  private static final int GIST_CHARS = 60;

  /** A first message shorter than this is a greeting, if a longer one soon follows. */
  private static final int GREETING_CHARS = 12;

  private static final int GIST_LOOKAHEAD = 6;

  private record Listed(
      String id, MemoryScope scope, String title, Instant startedAt, Instant lastActivity)
      implements Conversation {}

  public ScopedConversations {
    scope = Scopes.underAgentOf(scope, scope.owner());
  }

  @Override
  public Slice<Conversation> list(int limit) {
    return page(limit, new Activity(Instant.MAX, Long.MAX_VALUE));
  }

  @Override
  public Slice<Conversation> list(int limit, String cursor) {
    String[] parts = cursor.split("_", -1);
    try {
      if (parts.length == 3) {
        Instant time = Instant.ofEpochSecond(Long.parseLong(parts[0]), Long.parseLong(parts[1]));
        return page(limit, new Activity(time, Long.parseLong(parts[2])));
      }
    } catch (NumberFormatException | DateTimeException | ArithmeticException e) {
      throw Limits.badCursor(cursor);
    }
    throw Limits.badCursor(cursor);
  }

  @Override
  public Optional<Conversation> byId(String id) {
    return owners.read(scope, state -> describe(state, placeOf(state, id)));
  }

  @Override
  public List<EpisodicEntry> transcript(String id) {
    return owners.read(
        scope,
        state ->
            state
                .said()
                .inEachService(scope.conversation(id))
                .flatMap(place -> said(state.said(), place))
                .sorted(Comparator.comparing(Episode::time))
                .map(EpisodicEntry.class::cast)
                .toList());
  }

  @Override
  public Conversation rename(String id, String title) {
    MemoryScope conversation = owners.read(scope, state -> placeOf(state, id));
    String text = capture.redact(Limits.text("title", title, TITLE_CHARS)).strip();
    if (text.isEmpty()) {
      throw new IllegalArgumentException("A title cannot be blank.");
    }
    String titleId = "e-" + Names.random();
    EpisodeDraft draft =
        EpisodeDraft.of(Role.APPLICATION, text).id(titleId).kind(Episode.TITLE).importance(0);
    Conversation renamed =
        owners.write(
            conversation,
            (state, change) -> {
              Conversation before =
                  describe(state, conversation)
                      .orElseThrow(
                          () ->
                              new IllegalArgumentException(
                                  scope + " has no conversation " + Quoting.quote(id) + "."));
              Collection<Episode> all = state.episodes().conversation(conversation).values();
              Erasure.apply(
                  state,
                  change,
                  new Selection(Fate.TIDY).add(all.stream().filter(Episode::isTitle).toList()));
              // The title is dated with its conversation, so that a deadline erases them together.
              Instant time = before.lastActivity();
              change.add(
                  Episode.of(draft, change.nextSerial(), titleId, conversation, time, UTC, false));
              return new Listed(id, conversation, text, before.startedAt(), time);
            });
    ErasureSweeper.finish(owners.of(scope));
    return renamed;
  }

  @Override
  public Tally erase(String id) {
    return erasure.apply(scope.conversation(id));
  }

  private MemoryScope placeOf(OwnerState state, String id) {
    return state
        .said()
        .inEachService(scope.conversation(id))
        .filter(place -> !state.said().conversation(place).isEmpty())
        .findFirst()
        .orElse(scope.conversation(id));
  }

  private Slice<Conversation> page(int limit, Activity after) {
    Limits.pageSize(limit, "conversations");
    return owners.read(
        scope,
        state -> {
          List<Optional<String>> agents =
              state.said().inEachService(scope).map(MemoryScope::agent).toList();
          List<Map.Entry<String, Conversation>> found =
              SortedMaps.values(state.said().index().newestFirst().tailMap(after, false))
                  .filter(conversation -> agents.contains(conversation.agent()))
                  .limit(limit + 1L)
                  .map(conversation -> withCursor(state, conversation))
                  .toList();
          return ListSlice.of(found, limit);
        });
  }

  private static Map.Entry<String, Conversation> withCursor(
      OwnerState state, MemoryScope conversation) {
    Activity last = state.said().index().lastActivity(conversation).orElseThrow();
    Instant time = last.time();
    String cursor = time.getEpochSecond() + "_" + time.getNano() + "_" + last.place();
    return Map.entry(cursor, describe(state, conversation).orElseThrow());
  }

  private static Optional<Conversation> describe(OwnerState state, MemoryScope conversation) {
    EpisodeLog log = state.said();
    Optional<Activity> last = log.index().lastActivity(conversation);
    if (last.isEmpty()) {
      return Optional.empty();
    }
    Episode first =
        said(log, conversation)
            .findFirst()
            .orElseGet(() -> log.conversation(conversation).firstEntry().getValue());
    // A title is made only of what is not withheld.
    List<Episode> opening = said(state.episodes(), conversation).limit(GIST_LOOKAHEAD).toList();
    String given =
        state.episodes().byId(first.id()).map(shown -> shown.metadata().get("title")).orElse("");
    String title =
        state
            .episodes()
            .index()
            .title(conversation)
            .orElseGet(() -> given.isBlank() ? gist(opening) : given);
    String id = conversation.conversation().orElseThrow();
    return Optional.of(new Listed(id, conversation, title, first.time(), last.get().time()));
  }

  private static String gist(List<Episode> opening) {
    List<String> asked =
        opening.stream().filter(one -> one.role() == Role.USER).map(Episode::text).toList();
    String text =
        Stream.concat(
                asked.stream().filter(one -> one.length() >= GREETING_CHARS),
                Stream.concat(asked.stream(), opening.stream().map(Episode::text)))
            .findFirst()
            .orElse("Conversation");
    return Clip.passage(
        Clip.head(text.strip(), TITLE_CHARS).replaceAll("\\s+", " "), 0, GIST_CHARS);
  }

  private static Stream<Episode> said(EpisodeLog log, MemoryScope conversation) {
    return SortedMaps.values(log.conversation(conversation))
        .filter(episode -> !episode.isAboutItsConversation() && !Scratchpads.is(episode));
  }
}
