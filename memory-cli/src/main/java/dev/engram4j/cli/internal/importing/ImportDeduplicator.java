package dev.engram4j.cli.internal.importing;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.admin.BulkLoader;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Filters out the messages of a batch that the owner already has. Ids in files are not unique, so
 * the content is compared too: a different message under a known id gets a new id, the same one on
 * every run.
 */
final class ImportDeduplicator {
  private static final Set<String> MARKED_UP =
      Set.of(Drafts.source(ChatGptFormat.NAME), Drafts.source(ClaudeFormat.NAME));

  private final BulkLoader store;
  private final MemoryScope scope;
  private final Report report;
  private final Map<String, EpisodicEntry> stored = new HashMap<>();
  private final Set<String> erased = new HashSet<>();
  private final Map<String, EpisodeDraft> picked = new LinkedHashMap<>();

  ImportDeduplicator(BulkLoader store, MemoryScope scope, Report report) {
    this.store = store;
    this.scope = scope;
    this.report = report;
  }

  List<EpisodeDraft> newMessages(List<EpisodeDraft> batch) {
    lookUp(batch.stream().flatMap(draft -> draft.id().stream()).toList());
    batch.forEach(this::consider);
    return List.copyOf(picked.values());
  }

  private void lookUp(List<String> ids) {
    stored.putAll(store.find(scope, ids));
    erased.addAll(store.erased(scope, ids));
  }

  private void consider(EpisodeDraft draft) {
    String given = draft.id().orElseThrow();
    String id = given;
    if (!erased.contains(id) && isTaken(id) && !namesSameMessage(id, draft)) {
      String time = draft.time().map(Instant::toString).orElse("");
      id = Recorder.digest(store, scope, draft, given + " " + time).toString();
      lookUp(List.of(id));
    }
    if (erased.contains(id)) {
      report.count(Report.Outcome.ERASED);
      return;
    }
    if (isTaken(id)) {
      report.count(Report.Outcome.PRESENT);
      return;
    }
    if (draft.time().isEmpty()) {
      report.count(Report.Outcome.UNDATED);
    }
    if (id.equals(given)) {
      picked.put(id, draft);
    } else {
      report.count(Report.Outcome.RENAMED);
      picked.put(id, withOriginalId(draft.id(id), given));
    }
  }

  private boolean isTaken(String id) {
    return stored.containsKey(id) || picked.containsKey(id);
  }

  private boolean namesSameMessage(String id, EpisodeDraft draft) {
    EpisodicEntry episode = stored.get(id);
    if (episode != null) {
      return isRecordOf(episode, draft);
    }
    EpisodeDraft earlier = picked.get(id);
    return earlier != null && earlier.role() == draft.role() && earlier.text().equals(draft.text());
  }

  private boolean isRecordOf(EpisodicEntry episode, EpisodeDraft draft) {
    return episode.scope().equals(scope)
        && episode.role() == draft.role()
        && (episode.text().equals(draft.text())
            || episode.text().equals(store.redact(draft.text()))
            || isReadAnew(episode, draft));
  }

  /** An earlier release left more markup in these products' answers, which keep id and time. */
  private static boolean isReadAnew(EpisodicEntry episode, EpisodeDraft draft) {
    return episode.role() == Role.ASSISTANT
        && episode.source().equals(draft.source())
        && draft.source().filter(MARKED_UP::contains).isPresent()
        && draft.time().filter(episode.time()::equals).isPresent();
  }

  private static EpisodeDraft withOriginalId(EpisodeDraft draft, String id) {
    try {
      return draft.metadata("original_id", id);
    } catch (IllegalArgumentException metadataIsFull) {
      return draft;
    }
  }
}
