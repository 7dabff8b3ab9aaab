package dev.engram4j.internal.recall;

/** A memory and what the scorer gave it. */
record Scored(Found found, double score) {}
