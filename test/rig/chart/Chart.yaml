apiVersion: v2
name: argo-cd
description: A stand-in for Argo CD's chart, with only the objects that tests look at. The rig adds the CRDs.
version: 10.1.1
appVersion: v3.4.3
