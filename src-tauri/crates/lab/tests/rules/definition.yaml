apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boats.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Boat, plural: boats}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [hull, masts]
              oneOf: [{required: [sail]}, {required: [engine]}]
              properties:
                hull: {type: string, enum: [Wood, Steel]}
                masts: {type: integer, format: int32, default: 1, minimum: 1, maximum: 80, exclusiveMaximum: true}
                length: {type: number, multipleOf: 2}
                sail: {type: string, pattern: "^[a-z]+$", minLength: 2, maxLength: 16}
                engine: {type: object, x-kubernetes-preserve-unknown-fields: true}
                owner: {type: string, nullable: true}
                radio: {type: string, format: ipv4}
                berth: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                flags: {type: object, maxProperties: 2, additionalProperties: {type: boolean}}
                crew: {type: array, minItems: 1, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
                cabins:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, deck]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, deck: {type: integer, default: 1}}
