package dev.engram4j.internal.memory;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.Episodes;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.Slice;
import dev.engram4j.Turn;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.Selections;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.ListSlice;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.internal.support.Scopes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The episodes that one scope sees. */
public record ScopedEpisodes(
    OwnerCache owners, Capture capture, Recorder recorder, Eraser eraser, MemoryScope scope)
    implements Episodes {

  @Override
  public Optional<EpisodicEntry> byId(String id) {
    return owners.read(scope, state -> state.said().byId(scope, id).map(EpisodicEntry.class::cast));
  }

  @Override
  public boolean isWithheld(String id) {
    return owners.read(
        scope,
        state ->
            state
                .said()
                .byId(scope, id)
                .filter(episode -> !state.holds(episode.serial()))
                .isPresent());
  }

  @Override
  public Slice<EpisodicEntry> list(int limit) {
    return page(limit, Long.MAX_VALUE);
  }

  @Override
  public Slice<EpisodicEntry> list(int limit, String cursor) {
    try {
      return page(limit, Long.parseLong(cursor, Character.MAX_RADIX));
    } catch (NumberFormatException e) {
      throw Limits.badCursor(cursor);
    }
  }

  @Override
  public int count() {
    return owners.read(scope, state -> (int) before(state, Long.MAX_VALUE).count());
  }

  @Override
  public EpisodicEntry correct(String id, EpisodeDraft given) {
    Episode seen = owners.read(scope, state -> require(state, id));
    EpisodeDraft draft =
        EpisodeDraft.of(seen.role(), given.text())
            .id(id)
            .kind(given.kind().orElse(seen.kind()))
            .importance(given.importance().orElse(seen.importance()))
            .metadata(given.metadata().isEmpty() ? seen.metadata() : given.metadata());
    draft = given.source().or(seen::source).map(draft::source).orElse(draft);
    draft = seen.speaker().map(draft::speaker).orElse(draft);
    if (seen.withoutFacts() || (given.role() == Role.USER && !given.yieldsFacts())) {
      draft = draft.withoutFacts();
    }
    EpisodeDraft admitted =
        capture.admit(seen.scope(), List.of(draft)).stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "The new text is blank, or a capture filter dropped it. To remove the episode, erase it."));
    return eraser.replace(
        scope,
        state -> Selections.correction(state, require(state, id), admitted.text()),
        (state, change) -> recorder.addCorrection(state, change, require(state, id), admitted));
  }

  @Override
  public Optional<Turn> turn(String id) {
    return owners.read(scope, state -> turn(state, id));
  }

  @Override
  public Optional<Turn> lastTurn() {
    return owners.read(
        scope,
        state ->
            before(state, Long.MAX_VALUE)
                .filter(episode -> !episode.isAboutItsConversation())
                .findFirst()
                .flatMap(episode -> turn(state, episode.scope(), episode.turnId())));
  }

  private Optional<Turn> turn(OwnerState state, String id) {
    return Stream.concat(state.said().inEachService(scope), Stream.of(Scopes.withoutAgent(scope)))
        .flatMap(recordedBy -> turn(state, recordedBy, id).stream())
        .findFirst();
  }

  private Optional<Turn> turn(OwnerState state, MemoryScope recordedBy, String id) {
    List<Episode> episodes = state.said().turn(recordedBy, id);
    return episodes.stream().findFirst().map(first -> recorder.handle(first.scope(), id, episodes));
  }

  private Slice<EpisodicEntry> page(int limit, long place) {
    Limits.pageSize(limit, "episodes");
    List<Map.Entry<String, EpisodicEntry>> found =
        owners.read(
            scope,
            state ->
                before(state, place).limit(limit + 1L).map(ScopedEpisodes::withCursor).toList());
    return ListSlice.of(found, limit);
  }

  private static Map.Entry<String, EpisodicEntry> withCursor(Episode episode) {
    return Map.entry(Long.toString(episode.place(), Character.MAX_RADIX), episode);
  }

  private Stream<Episode> before(OwnerState state, long place) {
    return state
        .said()
        .before(scope, place)
        .filter(
            episode ->
                scope.conversation().isEmpty()
                    || scope.conversation().equals(episode.scope().conversation()))
        .filter(
            episode -> scope.topic().isEmpty() || scope.topic().equals(episode.scope().topic()));
  }

  private Episode require(OwnerState state, String id) {
    return state
        .said()
        .byId(scope, id)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No episode of " + scope + " has the id " + Quoting.quote(id) + "."));
  }
}
