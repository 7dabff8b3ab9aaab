package dev.engram4j.internal.journal;

/** One change within a commit. */
public interface Entry {}
