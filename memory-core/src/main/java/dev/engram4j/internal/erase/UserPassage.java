package dev.engram4j.internal.erase;

import dev.engram4j.internal.store.format.Episode;

/** Some words of a user's message, exactly. */
public record UserPassage(Episode source, String text) {}
