/**
 * This module has tests alone. Maven warns of a module with nothing to compile, hence this file.
 */
package dev.engram4j.scenarios;
