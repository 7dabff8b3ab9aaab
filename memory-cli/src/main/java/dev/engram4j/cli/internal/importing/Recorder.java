package dev.engram4j.cli.internal.importing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.privacy.Secrets;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Records messages in order and in batches, each once however often it is imported. */
final class Recorder {
  private static final int BATCH_MESSAGES = 200;
  private static final int BATCH_CHARS = 100_000;

  /** About a second's work for the embedder, which the progress bar should not run ahead of. */
  private static final int UNINDEXED_CHARS = 20_000;

  private final Engram memory;
  private final Progress progress;
  private final Report report;
  private final Map<String, EpisodeDraft> batch = new LinkedHashMap<>();
  private final Map<UUID, Integer> repeats = new HashMap<>();
  private final Map<MemoryScope, Set<String>> agents = new HashMap<>();
  private @Nullable MemoryScope batchScope;
  private int batchChars;
  private int unindexedChars;

  Recorder(Engram memory, Progress progress, Report report) {
    this.memory = memory;
    this.progress = progress;
    this.report = report;
  }

  /** Adds a message. One without an id gets one from its content and time. */
  void add(MemoryScope scope, EpisodeDraft draft) {
    String time = draft.time().map(Instant::toString).orElse("");
    addWithId(scope, draft.id().isPresent() ? draft : draft.id(derivedId(scope, draft, time)));
  }

  /** Adds a message under an id that its time has no part in. */
  void addByContent(MemoryScope scope, EpisodeDraft draft) {
    addWithId(scope, draft.id(derivedId(scope, draft, "")));
  }

  /** Ends an input, and returns once all of it is indexed. */
  void finish() {
    write();
    memory.flush();
    unindexedChars = 0;
    repeats.clear();
    agents.clear();
    batchScope = null;
  }

  private void addWithId(MemoryScope scope, EpisodeDraft draft) {
    progress.update();
    if (draft.text().isBlank()) {
      report.skip(Report.Skip.BLANK);
      return;
    }
    if (!scope.equals(batchScope) || batch.size() >= BATCH_MESSAGES || batchChars >= BATCH_CHARS) {
      write();
      batchScope = scope;
      scope.agent().ifPresent(agentsOf(scope.owner())::add);
    }
    String given = draft.id().orElseThrow();
    String id = given;
    for (Holder holder = holderOf(id, scope, draft);
        holder != Holder.NONE;
        holder = holderOf(id, scope, draft)) {
      if (holder == Holder.SAME_MESSAGE) {
        report.skip(Report.Skip.PRESENT);
        return;
      }
      id = digest(scope, draft, id).toString();
    }
    if (!id.equals(given)) {
      report.renamed();
    }
    if (draft.time().isEmpty()) {
      report.undated();
    }
    batch.put(id, id.equals(given) ? draft : draft.id(id).metadata("original_id", given));
    batchChars += draft.text().length();
  }

  /** What already has an id. */
  private enum Holder {
    NONE,
    SAME_MESSAGE,
    OTHER_MESSAGE
  }

  private Holder holderOf(String id, MemoryScope scope, EpisodeDraft draft) {
    EpisodeDraft batched = batch.get(id);
    if (batched != null) {
      boolean same =
          batched.role() == draft.role()
              && batched.text().equals(draft.text())
              && batched.time().equals(draft.time());
      return same ? Holder.SAME_MESSAGE : Holder.OTHER_MESSAGE;
    }
    return stored(scope, id)
        .map(episode -> isSame(episode, scope, draft) ? Holder.SAME_MESSAGE : Holder.OTHER_MESSAGE)
        .orElse(Holder.NONE);
  }

  /** An id is unique within its owner, so an agent that this scope does not see may hold it. */
  private Optional<EpisodicEntry> stored(MemoryScope scope, String id) {
    MemoryScope owner = scope.owner();
    return memory
        .episodes(owner)
        .byId(id)
        .or(
            () ->
                agentsOf(owner).stream()
                    .flatMap(agent -> memory.episodes(owner.agent(agent)).byId(id).stream())
                    .findAny());
  }

  private Set<String> agentsOf(MemoryScope owner) {
    return agents.computeIfAbsent(owner, unused -> new HashSet<>(memory.agents(owner)));
  }

  private static boolean isSame(EpisodicEntry episode, MemoryScope scope, EpisodeDraft draft) {
    return episode.scope().equals(scope)
        && episode.role() == draft.role()
        && (episode.text().equals(draft.text())
            || episode.text().equals(Secrets.redact(draft.text())));
  }

  private void write() {
    if (batchScope == null || batch.isEmpty()) {
      return;
    }
    report.took(
        batchScope, memory.record(batchScope, List.copyOf(batch.values())).episodes().size());
    unindexedChars += batchChars;
    batch.clear();
    batchChars = 0;
    if (unindexedChars >= UNINDEXED_CHARS) {
      memory.flush();
      unindexedChars = 0;
    }
  }

  /** Counts repeats within an input, so that "yes" said three times stays three messages. */
  private String derivedId(MemoryScope scope, EpisodeDraft draft, String time) {
    UUID content = digest(scope, draft, time);
    int repeat = repeats.merge(uuid(scope.owner() + " " + content), 1, Integer::sum);
    return repeat == 1 ? content.toString() : content + "-" + repeat;
  }

  /** Ids made from this are stored, so they must not change, nor let a secret be guessed. */
  private static UUID digest(MemoryScope scope, EpisodeDraft draft, String more) {
    var parts = new StringBuilder();
    for (String part :
        List.of(
            scope.agent().orElse(""),
            scope.conversation().orElse(""),
            draft.role().name(),
            draft.speaker().orElse(""),
            Secrets.redact(draft.text()),
            more)) {
      parts.append(part.length()).append(':').append(part);
    }
    return uuid(parts.toString());
  }

  private static UUID uuid(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
  }
}
