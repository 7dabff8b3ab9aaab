package dev.engram4j.spring;

import dev.engram4j.Engram;

/** What all calls of one advisor have in common. */
record AdvisorSettings(
    Engram memory,
    ObservedGateway gateway,
    int windowSize,
    ToolAccess tools,
    BlockPlacement placement) {}
