package dev.engram4j.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.Conversation;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.Standing;
import dev.engram4j.admin.OwnerSummary;
import dev.engram4j.cli.internal.Counts;
import dev.engram4j.cli.internal.Json;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The items of the command's lists, as rows and as JSON. Fields may be added, never changed. */
final class Listings {
  private Listings() {}

  /** Returns a scope's owner in words, such as {@code user "ann" of tenant "acme"}. */
  static String name(MemoryScope scope) {
    return Json.name(scope.ownerKind())
        + " "
        + Json.quote(scope.ownerId())
        + scope.tenant().map(id -> " of tenant " + Json.quote(id)).orElse("");
  }

  static String row(OwnerSummary owner) {
    return name(owner.owner())
        + ": "
        + Counts.of(owner.size())
        + owner.lastActivity().map(time -> ", last active " + second(time)).orElse("")
        + (owner.isReadable() ? "" : "  (partly unreadable; run verify)");
  }

  static String row(Conversation conversation) {
    return "%s  %s  (id %s%s)"
        .formatted(
            second(conversation.lastActivity()),
            conversation.title(),
            conversation.id(),
            conversation.scope().agent().map(id -> ", agent " + id).orElse(""));
  }

  static String row(SemanticFact fact) {
    return "%s%s: %s  (%s, from %s%s, id %s)"
        .formatted(
            fact.subject().equals(SemanticFact.USER) ? "" : fact.subject() + " ",
            fact.key(),
            fact.value(),
            Json.name(fact.status()),
            day(fact.validFrom()),
            fact.validUntil().map(until -> " until " + day(until)).orElse(""),
            fact.id());
  }

  static String row(Standing.Line line) {
    return "%s: %s  (from %s, id %s)"
        .formatted(words(line.part()), line.text(), day(line.time()), line.id());
  }

  static String row(Hit hit) {
    return "%s: %s  (id %s)  %s"
        .formatted(words(hit.part()), hit.passage(), hit.memory().id(), hit.reason());
  }

  /** Indents a message's later lines, so that none can pass for another message. */
  static String paragraph(EpisodicEntry message) {
    return "%s  %s%s: %s"
        .formatted(
            second(message.time()),
            Json.name(message.role()),
            message.speaker().map(name -> " (" + name + ")").orElse(""),
            message.text())
        .replaceAll("\\R", "\n    ");
  }

  static ObjectNode json(OwnerSummary summary) {
    MemoryScope owner = summary.owner();
    ObjectNode json =
        Json.object().put("id", owner.ownerId()).put("kind", Json.name(owner.ownerKind()));
    owner.tenant().ifPresent(id -> json.put("tenant", id));
    json.setAll(Json.of(summary.size()));
    summary.lastActivity().ifPresent(time -> json.put("lastActivity", time.toString()));
    return json.put("readable", summary.isReadable());
  }

  static ObjectNode json(Conversation conversation) {
    ObjectNode json = Json.object().put("id", conversation.id()).put("title", conversation.title());
    conversation.scope().agent().ifPresent(id -> json.put("agent", id));
    return json.put("startedAt", conversation.startedAt().toString())
        .put("lastActivity", conversation.lastActivity().toString());
  }

  static ObjectNode json(Standing.Line line) {
    return Json.object()
        .put("id", line.id())
        .put("part", Json.name(line.part()))
        .put("text", line.text())
        .put("time", line.time().toString());
  }

  private static String words(Hit.Part part) {
    return part == Hit.Part.INSTRUCTIONS ? "instruction" : Json.name(part).replace('_', ' ');
  }

  private static Instant second(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS);
  }

  private static LocalDate day(Instant time) {
    return LocalDate.ofInstant(time, ZoneOffset.UTC);
  }
}
