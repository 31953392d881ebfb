apiVersion: v2
name: objects
description: Applies the objects in its values, verbatim
version: 1.0.0
