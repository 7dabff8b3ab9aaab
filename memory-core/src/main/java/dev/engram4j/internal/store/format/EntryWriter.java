package dev.engram4j.internal.store.format;

import static dev.engram4j.internal.store.format.Json.putIfPresent;
import static dev.engram4j.internal.store.format.Json.putTime;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.MemoryScope;
import java.util.List;

/** Writes entries as JSON. {@link EntryReader} is its inverse. */
final class EntryWriter {
  private EntryWriter() {}

  static byte[] write(List<Entry> entries) {
    ArrayNode array = Json.array();
    entries.forEach(entry -> write(entry, array.addObject()));
    return Json.write(array);
  }

  private static void write(Entry entry, ObjectNode node) {
    if (entry instanceof Episode episode) {
      episode(episode, node.put("type", "episode"));
    } else if (entry instanceof FactChange change) {
      factChange(change, node.put("type", "statement"));
    } else if (entry instanceof Notes notes) {
      node.put("type", "notes").put("serial", notes.serial()).put("episode", notes.id());
      Json.putNotes(notes, Json.putPlace(notes.scope(), node));
    } else if (entry instanceof Withholding one) {
      node.put("type", "withholding")
          .put("serial", one.serial())
          .put("id", one.id())
          .put("turn", one.turnId());
      putTime(node.put("asker", one.asker()).put("wording", one.wording()), "time", one.time());
      Json.putNumbers(node, "held", one.held());
      Json.putNumbers(node, "sentences", one.sentences());
    } else if (entry instanceof WindowChange change) {
      window(change, node.put("type", "window"));
    } else if (entry instanceof Entry.Owner owner) {
      wholeScope(owner.owner(), node.put("type", "owner"));
    } else if (entry instanceof Entry.WindowLink link) {
      Json.putPlace(link.conversation(), node.put("type", "link").put("serial", link.serial()));
      wholeScope(link.window(), node.putObject("window"));
    } else if (entry instanceof Entry.Forward forward) {
      wholeScope(forward.target(), node.put("type", "forward"));
    } else if (entry instanceof Entry.Progress progress) {
      node.put("type", "progress").put("task", progress.task()).put("upTo", progress.upTo());
    } else if (entry instanceof Entry.Claim claim) {
      node.put("type", "claim").put("task", claim.task()).put("holder", claim.holder());
      putTime(node.put("attempt", claim.attempt()), "until", claim.until());
    } else if (entry instanceof Segment segment) {
      node.put("type", "segment").put("first", segment.first()).put("last", segment.last());
      node.put("id", segment.id()).put("size", segment.size()).put("cards", segment.cards());
      segment.standing().forEach(node.putArray("standing")::add);
    } else {
      ArrayNode counts = node.put("type", "recalled").putArray("counts");
      ((Entry.Recalled) entry)
          .counts()
          .forEach((serial, count) -> counts.addArray().add(serial).add(count));
    }
  }

  private static void episode(Episode episode, ObjectNode node) {
    position(episode.serial(), episode.place(), node);
    node.put("id", episode.id()).put("turn", episode.turnId());
    Json.putPlace(episode.scope(), node);
    node.put("role", episode.role().name())
        .put("kind", episode.kind().name())
        .put("text", episode.text());
    putTime(node, "time", episode.time());
    node.put("zone", episode.zone().getId()).put("importance", episode.importance());
    episode.speaker().ifPresent(speaker -> node.put("speaker", speaker));
    episode.source().ifPresent(source -> node.put("source", source));
    if (!episode.metadata().isEmpty()) {
      episode.metadata().forEach(node.putObject("metadata")::put);
    }
    // An explicit false marks an exempt message. An ordinary one omits the field.
    if (episode.awaitsExtraction() || episode.withoutFacts()) {
      node.put("extract", episode.awaitsExtraction());
    }
  }

  private static void factChange(FactChange change, ObjectNode node) {
    position(change.serial(), change.place(), node);
    Json.putPlace(change.scope(), node.put("id", change.id()));
    node.put("action", change.action().name())
        .put("subject", change.subject())
        .put("key", change.key())
        .put("value", change.value())
        .put("text", change.text())
        .put("origin", change.origin().name())
        .put("confidence", change.confidence())
        .put("importance", change.importance())
        .put("pinned", change.pinned());
    if (change.locked()) {
      node.put("locked", true);
    }
    putTime(node, "said", change.saidAt());
    putTime(node, "from", change.validFrom());
    putTime(node, "recorded", change.recordedAt());
    if (change.expiresAt() != null) {
      putTime(node, "expires", change.expiresAt());
    }
    putIfPresent(node, "episode", change.episodeId());
    putIfPresent(node, "source", change.source());
  }

  private static void window(WindowChange change, ObjectNode node) {
    Json.putPlace(change.conversation(), node);
    Json.putNumbers(node.put("reset", change.reset()), "dropped", change.dropped());
    ArrayNode added = node.putArray("added");
    for (WindowChange.Slot slot : change.added()) {
      ObjectNode message =
          added.addObject().put("serial", slot.serial()).put("from", slot.type().name());
      putIfPresent(message, "turn", slot.turnId());
      if (slot.episode() != 0) {
        message.put("episode", slot.episode());
      }
      putIfPresent(message, "blob", slot.blob());
      if (slot.second() != 0) {
        message.put("second", slot.second());
      }
    }
  }

  private static void position(long serial, long place, ObjectNode node) {
    node.put("serial", serial);
    if (place != serial) {
      node.put("place", place);
    }
  }

  private static void wholeScope(MemoryScope scope, ObjectNode node) {
    scope.tenant().ifPresent(tenant -> node.put("tenant", tenant));
    Json.putPlace(
        scope, node.put("ownerKind", scope.ownerKind().name()).put("owner", scope.ownerId()));
  }
}
