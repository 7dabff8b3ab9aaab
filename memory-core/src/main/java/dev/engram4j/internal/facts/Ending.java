package dev.engram4j.internal.facts;

import dev.engram4j.SemanticFact.Status;

/** A value that an episode gave and that no longer holds, with the way in which it ended. */
public record Ending(String subject, String key, String value, Status status) {}
