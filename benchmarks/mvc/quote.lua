-- Makes wrk post a shipment.
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = '{"id":7,"customer":"Ana Lima","stage":1,"booked":"2025-03-01T10:00:00","price":12.5,"parcels":['
    .. '{"label":"A-1","kilograms":2.5,"pieces":2},{"label":"A-2","kilograms":0.75,"pieces":1}]}'
