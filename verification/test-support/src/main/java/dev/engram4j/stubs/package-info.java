/**
 * Loopback servers that speak model providers' wire formats and refuse what those providers'
 * documentation says that they refuse. Both adapters' tests point real clients at them.
 */
package dev.engram4j.stubs;
