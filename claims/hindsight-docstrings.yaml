# From `ledger draft`: where Hindsight's docstrings and its code disagree.
vendor: Hindsight
tags: [docstrings]
package: hindsight-client==1.1.0
dependencies_as_of: release
source: {by: vendor}

drafted:
  - {package: hindsight-client==1.1.0, checked: 3359, failed: 1}

claims:
  - id: hindsight_client_api.apiclient.deserialize-response-7065a4
    says: hindsight_client_api.ApiClient.deserialize has a parameter response.
    source:
      quote: ':param response: RESTResponse object to be deserialized.'
      docstring: hindsight_client_api.ApiClient.deserialize
    probe:
      parameter: hindsight_client_api.ApiClient.deserialize
      name: response
      documented: true
    expect: FAIL
